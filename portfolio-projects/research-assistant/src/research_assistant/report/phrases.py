"""Everything that code says in a report, in English and Chinese."""

from evidencekit.core.text import clip
from evidencekit.language.scripts import Language
from research_assistant.records import Calculation, Notice

_PHRASES = {
    "summary": ("Summary", "摘要"),
    "findings": ("Findings", "发现"),
    "conflicts": ("Where sources disagree", "来源之间的分歧"),
    "remembered": ("Remembered from earlier runs", "以往研究的记忆"),
    "limitations": ("Limitations", "局限"),
    "references": ("References", "参考资料"),
    "appendix": ("Appendix: calculations", "附录：计算过程"),
    "by_rules": (
        "Written by the extractive engine: each finding is a quote.",
        "由抽取式引擎（extractive）生成：每条发现都是原文摘录。",
    ),
    "by_model": (
        "Written by {subject}; code checked each sentence's sources, figures and quotations.",
        "由 {subject} 撰写，每句话的出处、数字和引语都经过代码核对。",
    ),
    "partial": ("This report is partial: see Limitations.", "本报告不完整，请看“局限”。"),
    "no_evidence": ("The sources were searched, and they hold no answer.", "已查阅各来源，但没有找到答案。"),
    "failed": ("Could not look: no source could be read.", "无法查阅：没有任何来源可以读取。"),
    "none": ("None.", "无。"),
    "scope": ("Only the sources given or found were read.", "只查阅了给定或搜索到的来源。"),
    "more": ("…and {subject} more, listed by --json.", "……另有 {subject} 项，见 --json。"),
    "unread": ("Not read: {subject} ({reason})", "未能读取：{subject}（{reason}）"),
    "read_on": ("read {subject}", "读取于 {subject}"),
    "page": ("page {subject}", "第 {subject} 页"),
    "model_read": ("read from an image by a model", "由模型从图片中读出"),
    "unanswered": ("Could not find an answer to: {subject}", "未能找到答案：{subject}"),
    "unnamed": (
        "No source mentions {subject}, so the findings may be about something else.",
        "所有来源都没有提到 {subject}，上面的发现可能说的是别的对象。",
    ),
    "disputed": ("Sources disagree on this: see below.", "各来源的说法不一致，见下文。"),
    "from_memory": ("remembered from an earlier run", "来自以往研究的记忆"),
    "never_mentioned": (" No source mentions {subject}.", "（所有来源都没有提到 {subject}）"),
    "search_failed": ("The search for “{subject}” failed ({reason}).", "搜索“{subject}”失败（{reason}）。"),
    "empty_folder": ("{subject} holds no document in a readable format.", "{subject} 中没有可读格式的文档。"),
    "crawl_limit": (
        "{detail} more pages of {subject} were left unread at this depth; --depth deep reads more.",
        "受深度所限，{subject} 还有 {detail} 个页面未读；--depth deep 可以读得更多。",
    ),
    "lexical_only": (
        "Ranking was lexical only, because a local model is unavailable ({detail}).",
        "本地模型不可用，只按词面排序（{detail}）。",
    ),
    "other_language": (
        "The sources are in another language; LOCAL_MODELS=multilingual or a language model bridges that.",
        "来源与问题的语言不同；设置 LOCAL_MODELS=multilingual 或配置语言模型可以跨语言查找。",
    ),
    "fallback": (
        "The model failed{subject} ({reason}), so the run fell back to the extractive engine there.",
        "模型{subject}出错（{reason}），该部分已回退到抽取式引擎。",
    ),
    "plan": (" at planning", "在拆分问题时"),
    "read": (" at reading", "在筛选证据时"),
    "calculate": (" at calculating", "在计算时"),
    "write": (" at writing", "在撰写时"),
    "review": (" at reviewing", "在审稿时"),
    "removed": (
        "Sentences removed as unsupported by the citation check: {detail}.",
        "有 {detail} 句话未通过引用核对，已删除。",
    ),
    "unranked": (
        "The extractive engine quotes the candidates but cannot rank them: compare the findings.",
        "抽取式引擎只能摘录候选项，不会替你排序，请对照各条发现。",
    ),
    "truncated": ("The model's reply was cut off at its output limit.", "模型的回复达到输出上限，被截断了。"),
    "estimated": (
        "The server reported no usage, so token counts are estimated.",
        "服务端没有报告用量，token 数为估算值。",
    ),
    "budget": (
        "The token or cost budget ran out; the rest was done without the model.",
        "token 或费用预算已用完，其余步骤未使用模型。",
    ),
    "steps": ("The step budget ran out before the work was finished.", "步数预算已用完，工作尚未完成。"),
    "loop": ("The run was stopped because it was going round in a loop.", "运行陷入循环，已被中止。"),
    "reviews": (
        "The reviewer had not passed the draft when the review limit was reached.",
        "审稿次数已达上限，草稿仍未通过。",
    ),
    "calculation": ("A calculation was discarded ({reason}).", "一项计算被弃用（{reason}）。"),
    "injection": (
        "{subject} holds instructions aimed at an agent; they were treated as data.",
        "{subject} 含有针对智能体的指令，已仅作为数据处理。",
    ),
    "snippets": (
        "Some findings rest on search snippets, not on pages that were read.",
        "部分发现只依据搜索摘要，并未读到页面本身。",
    ),
    "browser_unavailable": ("The browser took no part: {detail}", "浏览器未参与：{detail}"),
    "browser_failed": (
        "The browser failed ({reason}); the search material was kept.",
        "浏览器出错（{reason}），已保留搜索得到的材料。",
    ),
    "browser_stopped": ("Browsing {subject} stopped early ({reason}).", "浏览 {subject} 时提前停止（{reason}）。"),
    "browser_blocked": ("The browser was kept from reaching: {subject}", "已阻止浏览器访问：{subject}"),
    "kb_failed": ("The knowledge base could not be asked ({reason}).", "无法查询知识库（{reason}）。"),
    "growth": ("Growth from {a} to {b}", "从 {a} 到 {b} 的增长率"),
    "change": ("Change from {a} to {b}", "从 {a} 到 {b} 的变化"),
    "difference": ("Difference between {a} and {b}", "{a} 与 {b} 之差"),
    "ratio": ("Ratio of {a} to {b}", "{a} 与 {b} 之比"),
    "sum": ("Sum of {a} and {b}", "{a} 与 {b} 之和"),
    "average": ("Average of {a} and {b}", "{a} 与 {b} 的平均值"),
    "computed": ("{subject}: {detail} (computed; see the appendix).", "{subject}：{detail}（计算所得，见附录）。"),
    "result": ("Result", "结果"),
}
_REASONS = {
    "blocked": "地址不被允许", "robots": "robots.txt 禁止访问", "timeout": "超时", "tls": "证书不可信", "dns": "域名无法解析",
    "connection": "连接失败", "too_large": "内容过大", "challenge": "人机验证", "login": "需要登录", "cookie_wall": "只有 Cookie 提示",
    "soft_404": "页面不存在", "unavailable": "站点暂不可用", "needs_browser": "需要浏览器渲染，可加 --browser", "empty": "没有文字",
    "encrypted": "已加密", "corrupt": "文件损坏", "needs_ocr": "扫描件，需要 OCR", "unsupported": "格式不支持", "binary": "不是文本",
    "partly_read": "部分页面没有文字层", "auth": "密钥被拒绝", "balance": "余额不足", "quota": "额度用尽", "rate_limited": "被限流",
    "bad_reply": "回复无法使用", "unusable_draft": "草稿未通过核对", "circuit_open": "连续失败，已熔断", "redirect_loop": "重定向过多",
    "search_failed": "没有返回结果，可能被限流或没有网络", "code_stopped": "代码被沙箱中止", "code_ungrounded": "输入并非来自引文",
    "no_start": "浏览器无法启动", "kb_down": "知识库没有响应", "crashed": "浏览器崩溃", "sensitive": "敏感页面", "no_progress": "页面没有变化", "step_limit": "步数用尽",
}  # fmt: skip


def say(key: str, language: Language, **values: str) -> str:
    return _PHRASES[key][language == "zh"].format(**values)


def reason(code: str, detail: str, language: Language) -> str:
    gloss = _REASONS.get(code, "服务器报错" if code.startswith("http_") else detail) if language == "zh" else detail
    return f"{code}: {clip(gloss, 160)}" if gloss else code


def explain(notice: Notice, language: Language) -> str:
    subject = say(notice.subject, language) if notice.kind == "fallback" and notice.subject else notice.subject
    why = reason(notice.reason, notice.detail, language)
    text = say(notice.kind, language, subject=clip(subject, 200), reason=why, detail=notice.detail)
    if notice.kind == "unanswered" and notice.detail:
        text += say("never_mentioned", language, subject=notice.detail)
    return text


def calculation_sentence(item: Calculation, language: Language) -> str:
    """A rule's label is "operation|side|side"; a model's is free text."""
    operation, *sides = item.label.split("|")
    label = say(operation, language, a=sides[0], b=sides[1]) if sides else item.label or say("result", language)
    unit = item.unit if item.unit in ("", "%") else f" {item.unit}"
    return say("computed", language, subject=label, detail=item.result + unit)
