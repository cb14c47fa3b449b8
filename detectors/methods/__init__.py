"""One module for each way of proposing regions, named as in `options.METHODS`.

A module has `propose(segmentation, order, options, progress)`, which adds regions to the segmentation; `order` is its
cells, flattest first. It may also have `groups(model, points, options)`, which gives the finished model's groups.
"""
