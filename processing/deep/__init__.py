"""Networks, which need PyTorch. What they leave behind is ONNX, which does not."""
