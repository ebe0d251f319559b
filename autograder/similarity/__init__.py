"""Finding the submissions that are suspiciously alike. It reads the course, and writes only a page for staff.

The data flows through the modules in this order:

1. `gathering` decides whose work is compared, and `works` reads each one's files as *passages* of text.
2. `traits` breaks passages into small features, such as five tokens in a row. For code, `statements` first
   takes away what a disguise changes.
3. `scoring` weighs the traits that two works share, by how rare they are in the class.
4. `pairs` keeps the pairs with enough evidence, and `page` shows them side by side.

Start with `pairs.Comparison`. docs/similarity.md describes the method, and how well it works.
"""
