ferry_add_app(ferry-info main.c json.c text.c)
