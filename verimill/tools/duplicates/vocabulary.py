"""The words and signs that do not tell one question from another, or that have several spellings."""

FILLER = """a an the of in on at to for from by with as is are was were be been being do does did has have had it
    its this that these those there here what which who whose how many much and or if then so such also
    we you your us me my let suppose assume given know known please can could would will shall should must
    find compute calculate determine evaluate solve give work out tell state identify get obtain answer
    figure fig image picture diagram photo illustration drawing shown show shows showing see seen depicted
    pictured illustrated below above following adjoining accompanying according based using use look
    looking consider refer provided value measure degree degrees equal equals respectively when where
    while whether into represent represents displayed s"""
"""Dropped. A light rewording adds and removes these."""

CHINESE_FILLER = (
    "如[下右左]?图(?:所示)?|[下右左]?图[中片]|所示|已知|请问|那么|多少|等于|分别|计算|试求|求出|其中|如果"
    "|[的是为则若求请在和与且中了吗呢]"
)

COMMON = """number count total sum difference product ratio average mean median range percentage percent
    length width height area perimeter volume radius diameter distance size angle side point line segment
    circle triangle square rectangle parallelogram polygon shape arc chord center centre parallel
    perpendicular tangent graph chart plot table bar slice pie row column cell axis curve function slope
    limit period maximum minimum largest smallest highest lowest greatest least most more less greater
    larger smaller higher lower longest shortest biggest than same different between left right top bottom
    first second third last next color colour red green blue yellow black white orange purple gray grey
    missing part question mark denoted marked labeled label shaded region object item category option
    choice correct true false yes no not all each every one round nearest tenth hundredth
    integer decimal place unit other any only year time pattern
    equation expression sequence series set matrix node edge vertex data across per combined best describe
    type kind form reasonable estimate exactly approximately about need make made take contain cm
    角形 三角 面积 周长 长度 度数 大小 半径 直径
    阴影 部分 影部 图形 正确 下列 说法 选项 最大 最小 颜色"""
"""Questions about any figure use these, so they count for little."""

SIGNS = {
    "∠": "angle", "△": "triangle", "⊙": "circle", "∥": "parallel", "⊥": "perpendicular", "π": "pi",
    "√": "sqrt", "×": "*", "·": "*", "−": "-", "≤": "<", "≥": ">", "%": "percent", "▱": "parallelogram",
    "α": "alpha", "β": "beta", "θ": "theta", "∞": "infty", "≅": "cong", "∼": "sim", "∫": "int",
}  # fmt: skip

COMMANDS = {
    "perp": "perpendicular", "bot": "perpendicular", "odot": "circle", "bigtriangleup": "triangle",
    "times": "*", "cdot": "*", "le": "<", "leq": "<", "ge": ">", "geq": ">", "lt": "<", "gt": ">",
}  # fmt: skip
"""LaTeX commands that mean something other than their name."""

DRESSING = (
    r"[dt]?frac|div|circ|degree|left|right|[bB]igg?[lr]?|displaystyle|text[a-z]*|math[a-z]+|operatorname"
    r"|overline|widehat|overarc|boldsymbol|[mh]box|q?quad|[lc]?dots|rm|bf"
)
"""LaTeX commands that plain text does without."""

SYNONYMS = {
    "biggest": "largest", "greatest": "largest", "highest": "largest", "maximum": "largest",
    "lowest": "smallest", "minimum": "smallest", "least": "smallest", "colour": "color", "centre": "center",
    "grey": "gray", "percentage": "percent", "long": "length", "required": "needed",
    "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8", "nine": "9",
    "ten": "10", "eleven": "11", "twelve": "12",
}  # fmt: skip
