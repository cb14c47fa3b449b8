"""A history carried out by OpenCASCADE, as docs/history.md describes it. It shares no code with what it judges."""

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakeWire
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.GC import GC_MakeArcOfCircle
from OCP.gp import gp_Ax1, gp_Ax2, gp_Circ, gp_Dir, gp_Pln, gp_Pnt, gp_Vec
from OCP.ShapeFix import ShapeFix_Shape


def exact_replay(history):
    body = _tool(history["steps"][0])
    for step in history["steps"][1:]:
        body = (BRepAlgoAPI_Fuse if step["operation"] == "add" else BRepAlgoAPI_Cut)(body, _tool(step)).Shape()
    return body


def _tool(step):
    origin, (_, y, z) = gp_Pnt(*step["sketch"]["origin"]), np.array(step["sketch"]["axes"])
    face = BRepBuilderAPI_MakeFace(gp_Pln(origin, gp_Dir(*z)))
    for loop in step["sketch"]["loops"]:
        wire = BRepBuilderAPI_MakeWire()
        for segment in loop:
            wire.Add(_edge(segment, step["sketch"]))
        face.Add(wire.Wire())
    region = ShapeFix_Shape(face.Face())  # several outlines become several faces
    region.Perform()
    if step["kind"] == "extrude":
        return BRepPrimAPI_MakePrism(region.Shape(), gp_Vec(*(step["depth"] * z))).Shape()
    return BRepPrimAPI_MakeRevol(region.Shape(), gp_Ax1(origin, gp_Dir(*y)), step["angle"]).Shape()


def _edge(segment, sketch):
    x, y, z = np.array(sketch["axes"])

    def place(u, v):
        return gp_Pnt(*(sketch["origin"] + u * x + v * y))

    if segment["kind"] == "circle":
        frame = gp_Ax2(place(*segment["center"]), gp_Dir(*(np.sign(segment["sweep"]) * z)))
        return BRepBuilderAPI_MakeEdge(gp_Circ(frame, segment["radius"])).Edge()
    start, end = place(*segment["start"]), place(*segment["end"])
    if segment["kind"] == "line":
        return BRepBuilderAPI_MakeEdge(start, end).Edge()
    center = complex(*segment["center"])
    middle = center + (complex(*segment["start"]) - center) * np.exp(0.5j * segment["sweep"])
    return BRepBuilderAPI_MakeEdge(GC_MakeArcOfCircle(start, place(middle.real, middle.imag), end).Value()).Edge()
