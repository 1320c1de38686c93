"""Draw a lesson. Pictures, slides, blank sheets and the page all show one `Scene`, at some time.

Time t is the moment after t steps. The finished picture is at `Scene.end_time`, one past the last.

styles.py         colours, and the style of each state
cells.py          cells whose state changes with time, and tables of them
timeline.py       what is known at each time
matrices.py       the text of a matrix, as numbers or as a heatmap
node_cells.py     the cell for each value, gradient and local gradient
current_grads.py  the same cells, with the user's `.grad` for each gradient
scene.py          the records `Scene`, `SceneNode` and `SceneEdge`
detail.py         the labels that a graph of this size has room for, and the size limits
builder.py        lesson -> `Scene`: which cells share a node
edges.py          the edges between those nodes
captions.py       step -> `Caption`, the working below the graph
summaries.py      the captions of the problem, the finished picture and a blank sheet
labels.py         cells and tables -> the HTML-like labels of DOT
dot.py            `Scene` and time -> DOT
pictures.py       the graph above its caption, at its natural size
slides.py         the same fitted to a 16:9 page, and a deck of those pages
"""
