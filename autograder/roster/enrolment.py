from autograder.roster.class_record import ClassRecord, Group, write_class_record  # ALIAS  # noqa: F401

Enrolment = ClassRecord  # ALIAS
write_enrolment = write_class_record  # ALIAS
