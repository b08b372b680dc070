"""What the hardware does: memory, commands, engines and the order between them."""
