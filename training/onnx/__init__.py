"""A policy as one ONNX file, with its features. Nothing here needs torch."""
