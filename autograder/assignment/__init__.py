"""What an assignment is: its master notebooks, its suite, and the keys derived from both."""
