"""The features of agents/neural/features/ once more, in plain numpy, so that they can be traced.

A test holds the two forms to the same bytes. Both work in float64, since in float32 a number near half an
eighth would round the other way.
"""
