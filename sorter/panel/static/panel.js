import "./fields.js";
import "./forms.js";
import "./labels.js";
import "./live.js";
