"""Device profiles: what a machine has, and what each step costs."""
