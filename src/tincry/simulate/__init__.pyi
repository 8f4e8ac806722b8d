from .scenarios import SCENARIOS as SCENARIOS
from .score import DetectionScore as DetectionScore
from .score import score_detection as score_detection
from .settings import Scenario as Scenario
from .simulation import Simulation as Simulation
from .simulation import simulate as simulate
from .write import write_simulation as write_simulation
