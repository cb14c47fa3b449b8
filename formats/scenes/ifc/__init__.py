"""IFC4 files of scenes, through IfcOpenShell."""
