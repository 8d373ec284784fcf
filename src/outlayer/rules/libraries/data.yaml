# The packages for arrays and tables, and the standard library. What they do is in the analyser's handlers.
packages:
  [numpy, pandas, scipy, sklearn, matplotlib, os, sys, re, math, time, json, typing, argparse, collections,
   functools, copy, random]
conventions: {np: numpy, pd: pandas, sklearn: sklearn}
aliases:
  sklearn\.datasets\.samples_generator\b: sklearn.datasets
  sklearn\.cross_validation\b: sklearn.model_selection
rows:
  sklearn.model_selection.{GridSearchCV,RandomizedSearchCV}: {role: wrapper, parameters: estimator, function: true}
  einops.{rearrange,repeat}: {role: step, applies: linear, linear: true, shape: unknown, parameters: tensor}
