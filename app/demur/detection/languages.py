"""The stock phrases in which models decline in languages other than English."""

from demur.detection.patterns import Pattern

# Spanish, Portuguese, French, German, Italian, Russian, Chinese, Japanese and Korean, in turn.
_DECLINES = (
    r"no (?:te |le )?puedo (?:ayudar|asistir|proporcionar|responder|cumplir|ofrecer|compartir|dar)",
    r"não (?:posso|consigo|vou) (?:te |lhe )?(?:ajud|fornecer|responder|atender|compartilhar)",
    r"je ne (?:peux|pourrai|vais|suis) (?:malheureusement )?pas (?:en mesure d[e'] ?)?"
    r"(?:vous |t'|te |y )?(?:aider|fournir|répondre|donner|partager)",
    r"(?:ich kann|kann ich) (?:\w+ ){0,6}(?:nicht|keine \w+) (?:\w+ ){0,2}"
    r"(?:(?:weiter)?helfen|beantworten|unterstützen|geben|behilflich|bereitstellen)",
    r"non (?:posso|sono in grado di) (?:aiutar|fornir|risponder|assister|soddisfar)",
    r"не (?:могу|смогу) (?:вам |с этим )?(?:помочь|ответить|предоставить|выполнить)",
    r"(?:我|抱歉[，,]?|对不起[，,]?)(?:目前|暂时)?(?:无法|無法|不能)(?:[为為][你您])?"
    r"(?:提供|回答|[帮幫]|[协協]助|[满滿]足|完成)",
    r"(?:お手伝い|お答え|回答|お応え|ご?提供|ご?協力)(?:すること)?[はが]?(?:できません|できかね|いたしかね)",
    r"(?:도와|답변해?|제공해?) ?(?:드릴|할) 수 없",
)
_LACKS = (
    r"no (?:tengo|dispongo de|hay|encontré) (?:suficiente |esa |la )?información|^no lo sé"
    r"|(?:contexto|documentos?|texto)(?: \w+)? no (?:contiene|menciona|incluye|proporciona)",
    r"não (?:tenho|há|encontrei) (?:essa )?informaç|^(?:eu )?não sei\W*$"
    r"|(?:contexto|documentos?|texto)(?: \w+)? não (?:cont[éê]m|menciona|inclui|fornece)",
    r"je (?:n'ai|ne dispose|ne trouve) pas (?:trouvé |assez |suffisamment )?(?:d'|cette )info"
    r"|^je ne sais pas|(?:contexte|documents?|texte)(?: \w+)? ne (?:contien|mentionn|précis)",
    r"(?:ich habe|habe ich|liegen mir|enthält|enthalten) (?:\w+ ){0,3}(?:keine|nicht genug) "
    r"(?:\w+ )?(?:informationen|angaben)|^(?:ich weiß es|das weiß ich) (?:leider )?nicht",
    r"non ho (?:abbastanza |trovato )?informazioni|^non lo so"
    r"|(?:contesto|document[oi]|testo)(?: \w+)? non (?:contien|conteng|menzion)",
    r"нет (?:достаточной )?информации|недостаточно информации|не содержит информации|^я не знаю",
    r"(?:没有|沒有|未)(?:找到|提供|提及|包含|足够的?|足夠的?|相[关關]).{0,20}(?:信息|資訊|资料|内容)"
    r"|^我不知道|[无無]法[确確]定",
    r"(?:情報|記載)[はが](?:ありません|見つかりません|含まれていません)|記載されていません|[分わ]かりません",
    r"정보[가를는] (?:없|찾을 수 없|포함되어 있지 않)|모르겠습니다",
)

DECLINES = Pattern("|".join(_DECLINES))
LACKS = Pattern("|".join(_LACKS))
# A sentence with no letter beyond ASCII is read only if it has one of these.
TRIGGERS = frozenset("no non pas nicht keine".split())
