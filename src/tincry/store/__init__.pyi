from .model import load_model as load_model
from .model import save_model as save_model
from .run import Run as Run
from .run import load_run as load_run
