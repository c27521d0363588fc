"""CrossNet and TGA-Net as stancekit features."""
