"""Pretrained encoders and sentiment."""
