"""Running a class: the learner's folder, the check-up and grading."""
