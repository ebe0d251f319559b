"""The pokergrade command: releases, grades and reports on nbgrader notebooks."""
