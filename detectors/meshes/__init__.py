"""Detection on the faces of a mesh. `detection.detect_in_mesh` is the way in.

`mesh.prepare` gives the `Mesh` that everything here works on: welded vertices in working coordinates, consistently
wound faces with their areas, normals, centres and neighbours, and the map from the input's faces.
`mesh.sample_of(mesh, faces)` makes the `Sample` of some faces' vertices, for `refine`, `fit_kinds` and `choose`.

A method's module may have

    propose_faces(mesh, options, progress) -> (labels, shapes)

`labels` has an int32 for each face of `mesh.faces`: an index into the list `shapes`, or -1. The shapes are in working
coordinates, where a length of the options is that length over `mesh.placement.size`. `finishing` refits each region to
its vertices, applies the user's limits and reports it. It drops the regions that fit badly, unless `count` is set.

A method with only `propose` runs on points drawn from the faces; see `through_points`. So does every
such method, and `auto`, on a mesh that `scans` takes for a scan. On any other mesh `auto` is `tessellation`.
"""
