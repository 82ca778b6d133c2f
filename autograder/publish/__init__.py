"""Step 6: feedback pages, the class report, and marks for the LMS."""
