"""scikit-learn."""

from outlayer.analyser.libraries.sklearn import datasets, preprocessing, selection
