import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "clinic.settings")
application = get_wsgi_application()

# Searching the libraries' objects for garbage would hold up one page in ten by 90 ms.
import_module("clinic.web.urls")
gc.freeze()
