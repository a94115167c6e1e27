"""The plug-in examples of docs/plugins.md, which the tests run unchanged."""

import re

from tests.support.helpers import REPOSITORY_ROOT

PLUGIN_EXAMPLES = re.findall(
    r"```python\n(.*?)```", (REPOSITORY_ROOT / "docs" / "plugins.md").read_text("utf-8"), re.DOTALL
)
