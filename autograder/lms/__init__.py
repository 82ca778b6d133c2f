"""Collect submissions from a learning management system (LMS), and export marks to it.

canvas.py, moodle.py, blackboard.py and plain.py each describe one format. To add an LMS, subclass
`interface.Lms` in a new module, and add it to the list in registry.py.
"""
