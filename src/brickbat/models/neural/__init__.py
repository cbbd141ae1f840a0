"""Convolutional and recurrent networks: trained with Keras, saved and run as ONNX."""
