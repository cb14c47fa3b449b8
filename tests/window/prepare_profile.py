"""Keep the splash screen and tooltips from taking the simulated clicks and keys."""

import bpy

bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.ops.wm.save_userpref()
