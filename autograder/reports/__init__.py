"""Feedback pages, the class report and the terminal's table."""
