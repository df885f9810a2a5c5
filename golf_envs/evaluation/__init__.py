"""Playing agents against deals and each other, and reporting on it."""
