"""What a suite may build its rules, cases and pictures from. It knows no exercise."""
