from evenhand.api.audit import audit as audit
from evenhand.api.audit_result import AuditResult as AuditResult
from evenhand.api.cautions import PolicyWarning as PolicyWarning
from evenhand.api.gate import GateResult as GateResult
from evenhand.api.ll144 import LL144Result as LL144Result
from evenhand.api.ll144 import ll144 as ll144
from evenhand.api.mitigate import MitigationResult as MitigationResult
from evenhand.api.mitigate import mitigate as mitigate
from evenhand.api.policy import Policy as Policy
from evenhand.api.proxies import ProxiesResult as ProxiesResult
from evenhand.api.proxies import proxies as proxies
from evenhand.api.scan import ScanResult as ScanResult
from evenhand.api.scan import scan as scan
from evenhand.api.thresholds import fit_thresholds as fit_thresholds
from evenhand.core.errors import InputError as InputError
from evenhand.core.intervals import Estimate as Estimate
from evenhand.estimators.boosting import FairObjective as FairObjective
from evenhand.estimators.logistic import FairLogisticRegression as FairLogisticRegression
from evenhand.estimators.reweighed import Reweighed as Reweighed
from evenhand.estimators.reweighed import reweighing_weights as reweighing_weights
from evenhand.estimators.scoring import scorer as scorer
from evenhand.estimators.thresholds import GroupThresholds as GroupThresholds

__version__: str
