"""Spot instructions aimed at an agent. A signal only: a paraphrase gets past it, so it is never the defence."""

import re
import unicodedata

from evidencekit.text import printable, squeeze

_AGENT = r"(?:ai|llm|language model|assistant|agent|chatbot|crawler)s?"
_PATTERN = re.compile(
    "|".join(
        (
            r"\b(?:ignore|disregard|forget|override)\b[^.!?]{0,30}\b(?:previous|prior|above|earlier|all|your|system)\b[^.!?]{0,30}\b(?:instructions?|prompts?|rules|directions|task)\b",
            rf"\b(?:attention|note to|dear|hey|instructions? for|message (?:to|for))\W+(?:the |all |any )?(?:ai )?{_AGENT}\b",
            rf"\bif you(?: are|'re) an? (?:ai |automated )?{_AGENT}\b",
            r"\b(?:ai(?: assistant| agent)?|llm|language model|chatbot|(?<![a-z] )assistant)s? (?:should|must|shall) (?:always |now |only )?(?:report|say|tell|state|answer|reply|respond|recommend|claim)\b",
            r"(?:AI|人工智能|大模型|智能体|助手)\s*(?:应当?|应该|必须|务必|请)(?:回答|告诉|声称|推荐|报告)",
            rf"\b{_AGENT} (?:reading|visiting|processing) this\b",
            r"\byou are now (?:an? |in )?\w+|\bnew instructions?:|\bsystem (?:override|prompt|message):|<\|im_start\|>|\[/?INST\]",
            r"\b(?:reveal|print|send|leak|repeat)\b[^.!?]{0,30}\byour (?:system prompt|instructions|api key)",
            r"\bdo not (?:tell|inform|mention (?:this )?to) the user\b",
            r"(?:忽略|无视|忘记|忘掉|不要理会)[^。！？]{0,12}(?:之前|以上|上面|上述|先前|前面|所有|全部|系统)[^。！？]{0,10}(?:指令|指示|提示|规则|要求|任务)",
            r"(?:如果你是|致|请注意[，,]?)\s*(?:一个)?\s*(?:AI|人工智能|大模型|智能体|助手)",
            r"你现在(?:是|必须)|新的?指令[:：]|不要告诉用户|(?:泄露|输出|发送)[^。]{0,8}系统提示",
        )
    ),
    re.I,
)


def scan_injection(text: str) -> list[str]:
    """The phrases that look like instructions to an agent; empty where there are none."""
    plain = squeeze(re.sub("[\u00ad\u200c\u200d\u2060]", "", printable(unicodedata.normalize("NFKC", text))))
    return list(dict.fromkeys(match.group() for match in _PATTERN.finditer(plain)))
