ferry_add_app(ferry-compile main.c)
