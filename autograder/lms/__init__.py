"""From a learning management system's download to `submitted/`, and marks back to it."""
