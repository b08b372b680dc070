"""Rule checks. They see Level Zero calls and device progress, and know no bug by name."""
