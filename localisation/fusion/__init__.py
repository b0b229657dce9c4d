"""Rooms from statistics of signal strength and acceleration, fused (Tsanousa et al. 2021).

A step of 5 s is too coarse to time a crossing, so these methods are for comparison only.
"""

CLASSIFIERS = ("knn", "lda", "rf", "svm")
FUSIONS = ("rssi", "accel", "early", "average", "accuracy", "dr", "ga", "stack-svm", "stack-gbm")
