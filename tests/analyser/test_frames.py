"""Labels that are columns of a table."""

from analyser.programs import KERAS, table

# One table comes from a file and one is made in the code. Each has three classes in a column.
_WITH_CLASSES = {
    "read": 'frame = pd.read_csv("a.csv")\nframe["k"] = frame["k"].map({"a": 0, "b": 1, "c": 2})',
    "made": 'frame = pd.DataFrame(rows)\nframe["k"] = datasets.load_iris().target',
}
_SEVERITY = {"read": "warning", "made": "error"}  # the file may lack a class that the dict names
_CHANGES = [
    'frame[["k"]] = merged',
    "frame[frame.columns] = merged",
    "for name in frame.columns:\n    frame[name] = merged",
    'frame.loc[frame.k == 2, "k"] = 1',
    'frame.loc[frame.k == 2, "k"] -= 1',
    "frame.iloc[:, -1] = merged",
    "frame.iloc[:, -1] //= 2",
    'frame.at[7, "k"] = 1',
    "frame.at[()] = 1",
    'frame["k"][frame.k == 2] = 1',
    'frame["k"].loc[wanted] = 1',
    'frame["k"] /= 2',
    "frame /= 2",
    "frame.k = merged",
    'frame["k"].replace(2, 1, inplace=True)',
    "frame.replace(2, 1, inplace=True)",
    'frame.query("k < 2", inplace=True)',
    "frame.drop(frame[frame.k == 2].index, inplace=True)",
    "frame = frame.drop(frame[frame.k == 2].index)",
    "frame = frame[frame.k < 2]",
    "frame = frame[:100]",
    "frame.update(other)",
    'frame.columns = ["k", "other"]',
]
_NO_CHANGES = [
    'frame[["a", "b"]] = scaled',
    'frame.loc[wanted, "a"] = 0',
    'frame.drop(columns="a", inplace=True)',
    'frame = frame.drop("a", axis=1)',
    'other = frame.copy()\nother["k"] /= 2',
]

test_writes = table(
    KERAS,
    "".join(
        f"""
=== {kind}: {change.splitlines()[0]}
{start}
{change}
model = net(1, "sigmoid")
model.compile(loss=BCE)  {f"# expect: {_SEVERITY[kind]} label-range" if change in _NO_CHANGES else ""}
model.fit(x, frame["k"])
"""
        for kind, start in _WITH_CLASSES.items()
        for change in _CHANGES + _NO_CHANGES
    ),
)

test_writes_to_a_table_of_unknown_origin = table(
    KERAS + 'frame = load()\nframe["k"] = datasets.load_iris().target\nmodel = net(1, "sigmoid")\n',
    "".join(f'=== {change.splitlines()[0]}\n{change}\ntrain(model, BCE, frame["k"])\n' for change in _CHANGES),
)

_FILES = KERAS + 'frame, grid, cube = pd.read_csv("a.csv"), np.loadtxt("b.txt"), np.load("c.npy")\n'

test_one_column = table(
    _FILES,
    "".join(
        f"""
=== {column}
train(net(5, "softmax"), SCCE, {column})
model = net(5, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(x, {column})
"""
        for column in [
            'frame["k"]',
            "frame.k.values[:99]",
            'frame.pop("k")',
            'frame[["k"]]',
            'frame.loc[:, "k"]',
            "frame.iloc[:, -1]",
            "frame.values[:, 3]",
            'frame.fillna(0)["k"] - 1',
            'frame[frame.a > 0]["k"]',
            "grid[:, 4]",
            '(frame["k"] > 6).astype(int)',
        ]
    ),
)

test_perhaps_several_columns = table(
    _FILES,
    "".join(
        f"""
=== {labels}
train(net(5, "softmax"), CCE, {labels})
"""
        for labels in [
            "frame[names]",
            "frame.iloc[:, -5:]",
            "frame.iloc[:, wanted]",
            "grid[:, 4:]",
            "cube[:, 4]",
            'cube["k"]',
            "grid.reshape(-1, 9, 5)[:, -1]",
            "grid.reshape(shape)[:, -1]",
            'frame["k"].str.get_dummies()',
            'np.array(frame["k"].apply(parse).tolist())',
            'np.array(frame["k"].tolist())',
            'pd.read_parquet("a.parquet")["k"]',
            'pd.read_csv("a.csv", header=[0, 1])["k"]',
            'np.vstack([frame["a"], frame["b"]]).T',
        ]
    ),
)

test_columns = table(
    _FILES,
    """
=== several for a loss that takes ids
model = Sequential([Input((8,)), Dense(3, activation="softmax")])
model.compile(loss=SCCE)  # expect: error label-shape
model.fit(x, frame[["a", "b", "c"]])
train(net(3, "softmax"), CCE, frame[["a", "b", "c"]])
=== they may be the steps of a sequence
train(net(9, "softmax"), SCCE, frame[["a", "b", "c"]])
model = net(3, "softmax")
model.compile(loss=SCCE)  # expect: warning label-shape
model.fit(x, frame[["a", "b", "c"]])
=== fewer than nodes
train(Sequential([Dense(3)]), "mse", frame[["a", "b"]])  # expect: error node-count
=== a list whose elements become rows
y = frame["k"].tolist()
for index in range(len(y)):
    y[index] = encode(y[index])
train(net(5, "softmax"), CCE, np.array(y))
=== names replaced by numbers
y = frame["k"].replace({"a": 0, "b": 1, "c": 2})  # expect: warning label-range
train(net(1, "sigmoid"), BCE, y)
=== one number replaced by another leaves the rest
train(net(10, "softmax"), CCE, to_categorical(frame["k"].replace({10: 0, 11: 1})))
""",
)

test_dummies = table(
    _FILES + 'rows, model = pd.get_dummies(frame["k"]), net(1, "sigmoid")\n',
    """
=== all the columns
model.compile(loss=BCE)  # expect: error node-count
model.fit(x, rows.values[picked])
=== a list of columns
train(model, BCE, pd.get_dummies(frame)[["k"]])
=== each column in turn
for name in rows.columns:
    train(model, BCE, rows[name])
=== a column deleted
del rows["no"]
train(model, BCE, rows)
""",
)
