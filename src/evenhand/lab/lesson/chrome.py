"""The words of the page itself: headings, buttons, progress and failures."""

from evenhand.language import Language

_WORDS = {
    "title": ("Evenhand: a lab on bias and fairness", "Evenhand: 편향과 공정성 실습실"),
    "description": (
        "Four chapters on bias and fairness, with a model trained live in your browser.",
        "브라우저에서 모델을 직접 학습시키며 배우는 편향과 공정성, 네 개의 장.",
    ),
    "language": ("English", "한국어"),
    "chapters": ("Chapters", "목차"),
    "turn": ("Previous and next chapter", "이전 장과 다음 장"),
    "prev": ("Previous", "이전"),
    "next": ("Next", "다음"),
    "overview": ("Overview", "개요"),
    "concepts": ("What to take from it", "개념 짚어 보기"),
    "summary": ("Summary", "요약"),
    "notation": ("Notation", "기호와 용어"),
    "references": ("References", "참고 문헌"),
    "task": ("Try this", "해 보기"),
    "controls": ("Controls", "실험 조건"),
    "sample": ("The sample", "표본 설정"),
    "data_table": ("Data table", "데이터 표"),
    "download": ("Download CSV", "CSV 내려받기"),
    "filling": ("Still training…", "학습하는 중…"),
    "stage_python": ("Starting Python…", "Python 시작 중…"),
    "stage_numpy": ("Loading NumPy…", "NumPy 불러오는 중…"),
    "stage_model": ("Training the model…", "모델 학습 중…"),
    "stage_live": ("Running here", "실행 중"),
    "stage_working": ("Computing…", "계산 중…"),
    "stopped": ("Not running", "멈춤"),
    "reload": ("Reload", "새로 고침"),
    "damaged": (
        "Part of this link is damaged, so the defaults are shown in its place:",
        "링크의 일부가 손상되어 해당 항목은 기본값으로 표시합니다:",
    ),
    "failed_boot": (
        "Python could not start in this browser. You can read the chapters with their default results, but "
        "the results will not follow the controls. Check the connection and reload, or try a current "
        "browser.",
        "이 브라우저에서 Python을 시작하지 못했습니다. 본문과 기본 결과는 읽을 수 있지만, 조건을 바꿔도 "
        "결과는 바뀌지 않습니다. 연결을 확인하고 새로 고치거나 최신 브라우저에서 열어 보세요.",
    ),
    "failed_stalled": (
        "Python is taking very long to start. The page is still trying; on a slow connection, wait a "
        "little more.",
        "Python을 시작하는 데 시간이 너무 오래 걸립니다. 계속 시도하고 있으니, 연결이 느리다면 조금 더 "
        "기다려 주세요.",
    ),
    "failed_charts": (
        "The charts could not be drawn, though the text and tables still hold. Check the connection and "
        "reload.",
        "그림을 그리지 못했습니다. 본문과 표는 그대로 읽을 수 있습니다. 연결을 확인하고 새로 고쳐 보세요.",
    ),
    "failed_answer": (
        "These settings could not be computed, so the results on the page are out of date. Change a "
        "control to try again.",
        "이 조건으로는 계산하지 못해, 화면의 결과는 이전 조건의 것입니다. 조건을 바꾸면 다시 계산합니다.",
    ),
    "no_script": (
        "The lab trains a model in your browser, so it needs JavaScript.",
        "이 실습실은 브라우저에서 모델을 학습하므로 JavaScript가 필요합니다.",
    ),
    "colophon": (
        "Made with Evenhand. The model is trained in this browser, and nothing that you do here is sent "
        "anywhere. The address holds your settings: copy it to share this view.",
        "Evenhand로 만들었습니다. 모델은 이 브라우저 안에서 학습되며, 여기서 한 일은 어디로도 전송되지 "
        "않습니다. 설정은 주소에 담기므로, 주소를 복사하면 지금 화면을 그대로 공유할 수 있습니다.",
    ),
}


def chrome(lang: Language) -> dict[str, str]:
    return {name: lang.pick(*both) for name, both in _WORDS.items()}
