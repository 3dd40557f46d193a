"""One file a lesson, ``lesson_NN.py``, each with its ``EXERCISES`` and its ``QUIZ``."""
