"""The playground's Python side. The build ships it to the browser with the library.

session.py       the interface that scripts/worker.js calls
runner.py        runs a program and collects what it shows
errors.py        formats tracebacks and warnings for the program's author
deallocation.py  frees deep graphs without recursion
"""
