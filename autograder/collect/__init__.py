"""Step 1: from the download of an LMS to `submitted/`."""
