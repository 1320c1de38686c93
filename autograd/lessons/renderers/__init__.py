"""Renderers: functions from a `Lesson` to text or bytes. None of them changes the lesson.

files.py      the table from a file suffix to its renderer
columns.py    an equation in columns, for the text and the captions
text.py       plain text
terminal.py   one step per key press
documents/    LaTeX and Markdown
graphviz/     pictures, slides and decks
html/         the stepper page
notebook.py   that page inside a notebook
"""
