# ruff: noqa: RUF001
"""What a subject means by words that the classifier has not learnt: those of eight more languages, and "hotfix"."""

import re
import unicodedata
from enum import IntEnum
from functools import cache
from typing import NamedTuple


class Meaning(IntEnum):
    """Where the parts of a subject differ, the highest wins."""

    UNKNOWN = 0
    OTHER_WORK = 1  # a feature or a clean-up
    NOT_THE_PRODUCT = 2  # spelling, comments, docs, tests or warnings
    SYMPTOM = 3  # It names an error, and no other work.
    FIX = 4


class GlossaryMatch(NamedTuple):
    meaning: Meaning
    bug_words: tuple[str, ...] = ()  # as the subject spells them


class _Words(NamedTuple):
    """Regular expressions with spaces between them, in lower case and without accents. A `_` stands for a space.

    In Latin and Cyrillic letters each is the start of a word, unless it begins with `~`.
    """

    fix: str
    symptom: str = ""
    harmless: str = ""  # It holds one of the above, and yet is about no bug.
    other_work: str = ""
    not_the_product: str = ""


_LANGUAGES = {
    "English": _Words(fix=r"hot[-_]?fix", harmless=r"hotfix_(?:release|version|branch|support) for_(?:the_)?hotfix"),
    "Chinese": _Words(
        fix=r"""修复 修復 修正 纠正 糾正 解决 解決 缺陷 漏洞 空指针 空指標 死锁 死鎖 死循环 泄漏 泄露 洩漏 崩溃 崩潰
            闪退 越界 溢出 乱码 (?<=[一-鿿])_?bug(?!z) (?<![a-z])bug_?(?=[一-鿿])""",
        symptom=r"""错误 錯誤 报错 報錯 出错 异常 異常 问题 問題 失败 失敗 失效 无效 无法 無法 不生效 不正确 不对
            有误 丢失 不一致 卡死""",
        harmless=r"(?:错误|錯誤|异常|異常|失败|报错)(?:码|碼|信息|消息|提示|日志|处理|處理|类|页|重试) 解决方案",
        other_work=r"新增 增加 添加 支持 支援 实现 實現 优化 優化 重构 重構 升级 升級 删除 刪除 移除 整理 完善 重命名",
        not_the_product=r"""注释 註釋 註解 文档 文檔 错别字 錯別字 错字 拼写 单词 文案 单元测试 单测 测试 測試 警告
            代码格式 代码规范 代码风格 编译 冲突(?!问题|的)""",
    ),
    "Japanese": _Words(
        fix=r"""不具合 バグ(?!ラ) 障害 不備 直し[たて]? 直す なおし 解消 是正 クラッシュ デッドロック リーク
            無限ループ 文字化け デグレ ぬるぽ 落ちる 範囲外アクセス 異常終了 フリーズ
            (?:誤り|漏れ|ミス|問題)(?:を|の|に)?(?:修正|対応|対処)""",
        symptom=r"""エラー 例外が 誤り 誤っ 間違 不正 おかしい 失敗 漏れ されない できない 出来ない 動かない 効かない
            てしまう ていなかった""",
        harmless=r"""(?:よう|形|方式)に?修正 [にへ]修正 微修正 名前解決 (?:見|書き|作り|組み|やり)直[しす] デバッグ
            エラー(?:メッセージ|処理|コード|ログ|画面) (?:名前|名称|名)[をの]?修正""",
        other_work=r"追加 実装 変更 削除 改善 リファクタ 整理 対応 移動 更新 導入 サポート",
        not_the_product=r"""誤字 脱字 誤記 タイポ スペル コメント ドキュメント テスト インデント フォーマット 指摘 文言
            コンパイル ビルド 表記""",
    ),
    "Korean": _Words(
        fix=r"""(?<!디)버그 결함 핫픽스 해결 고침 고치 고쳤 바로잡 크래시 데드락 교착 누수 무한_?루프 오작동
            (?:오류|에러|문제|현상|이슈|누락|예외)[을를]?_?(?:수정|방지)""",
        symptom=r"오류 에러 잘못 않는 않던 안_?되는 안_?되던 안_?됨 못하는 깨지는 깨짐 누락",
        harmless=r"(?:오류|에러)_?(?:메시지|메세지|코드|처리|핸들|로그|응답|페이지) (?:사용|쓰)\S*_?않는",
        other_work=r"추가 구현 변경 삭제 제거 개선 리팩[토터] 분리 정리 이동 적용 작성 생성",
        not_the_product=r"오타 주석 문서 테스트 경고 컨벤션 포맷팅 들여쓰기 충돌 컴파일 빌드 리뷰 피드백",
    ),
    "Russian": _Words(
        fix=r"""исправ испр\b поправ почин чинит устран ~фикс(?!ир|ац) баг(?!аж) падени пада[ел] вылет утечк зависани
            дедлок зациклив""",
        symptom=r"ошибк ошибоч некорректн неверн неправильн сбо[йяе] слома не_работа не_отобража ложн",
        harmless=r"""(?:обработ|сообщени|текст|код|вывод|логировани)\w*_(?:об_)?ошиб\w+ ~префикс ~суффикс ~постфикс
            быстр\w+_(?:исправ|фикс)\w* квик-?фикс\w*""",
        other_work=r"""добав реализ рефактор удал убра обнов переимен перен[ео]с оптимиз улучш поддержк
            нов(?:ый|ая|ое|ые) доработ вынес""",
        not_the_product=r"""опечат орфограф комментари документаци тест предупреждени форматировани отступ замечани
            сборк компиляци импорт(?:ы|ов) конфликт описани""",
    ),
    "German": _Words(
        fix=r"""behoben beheb ~fehlerbeheb korrigier ~korrektur gefixt gefixed repariert berichtig ~absturz abgesturzt
            sturzt speicherleck endlosschleife""",
        symptom=r"""~fehler falsch funktioniert\w*_nicht nicht_(?:mehr_)?(?:korrekt|richtig) versehentlich
            irrtumlich fehlte kaputt wurden?_.{0,80}\bnicht konnten?_.{0,80}\bnicht ~exception_beim?\b""",
        harmless=r"fehler-?(?:meldung|behandlung|code|text|seite|ausgabe|handling|dialog)\w* autokorrektur",
        other_work=r"""hinzugefu hinzufu ergaenz erganz implementiert eingebaut entfernt umbenannt verschoben
            aktualisiert aufgera unterstu neue[rsn]?\b erweitert""",
        not_the_product=r"""tippfehler ~schreibfehler rechtschreib kommentar doku warnung formatierung einru
            compile-?fehler kompilier""",
    ),
    "French": _Words(
        fix=r"""corrig correctif corrections?\b(?!_(?:of|to|for|in|on|from|and|is|by|as|after|when)\b)(?=_[\w:])
            (?:resolution|reparation)_(?:d[eu]s?\b|d') resou[td]\b resolu\b reparer?\b bogue plantage
            fuite_(?:de_)?memoire boucle_infinie""",
        symptom=r"""erreur anomalie\b probleme mauvais erronee?s?\b ne_(?:fonctionn|march|s'affich)\w+_(?:pas|plus)
            ~exception_(?:lors|quand|dans|sur)\b""",
        harmless=r"(?:messages?|gestion|codes?|pages?)_(?:d'|des?_)?erreurs? correction_automatique",
        other_work=r"""ajout suppression_d(?:es?\b|u\b|') supprim nettoyage refonte renomm mise_a_jour amelior
            nouve(?:au|l) deplac prise_en_charge""",
        not_the_product=r"""coquille faute orthographe commentaire avertissement formatage libelle""",
    ),
    "Spanish": _Words(
        fix=r"""correg corrij correccion arregl solucion(?:a|o\b|_(?:de|al?|error|bug)) resuel[tv] subsan
            repara(?:d|r|\b) fuga_de_memoria bucle_infinito cuelgue""",
        symptom=r"""error(?:es|_(?:al|en|del?|cuando|que|con|por))\b fall(?:o|os|a|aba)\b problemas?\b
            incorrect[oa]s?\b ~exception_(?:al|cuando)\b errone[oa]s?\b no_(?:se_\w+aba|funciona(?:ba)?n?\b)""",
        harmless=r"(?:mensajes?|manejo|gestion|control|codigos?|pagina|deteccion)_del?_(?:los_)?error(?:es)?",
        other_work=r"""anad agreg implementa(?:r|d|cion|\b) elimina(?:r|d|cion|n?\b) actualiz mejor nuev[oa]
            refactoriza(?!t) renombr limpieza soporte""",
        not_the_product=r"""errata ortograf tipografic comentario documentacion prueba advertencia formateo
            compilacion""",
    ),
    "Portuguese": _Words(
        fix=r"""correc(?:ao|oes) consert resolvid resolvendo arrum vazamento travamento""",
        symptom=r"""erros?\b falha incorret errad[oa] nao_(?:funciona|estava) ~exception_(?:ao|quando)\b""",
        harmless=r"(?:mensage\w+|tratamento|codigos?|pagina)_d[eo]s?_erros? carta_(?:de_)?correcao",
        other_work=r"""adicion adicao inclu(?:sao|id[oa]|indo) implementa(?:cao|ndo) remov(?:id|endo) remocao atualiz
            melhor nov[oa]s?\b refator cria(?:d|cao|ndo|r|\b) suporte""",
        not_the_product=r"""digitacao documentacao testes?\b formatacao identacao indentacao compilacao""",
    ),
}
# English words that messages in all these languages use. They count only beside a word of the glossary.
_BORROWED_NOT_THE_PRODUCT = re.compile(
    r"(?<![a-z])(?:typos?|javadocs?|readme|docs?|documentation|tests?|warnings?|checkstyle|sonar|imports|pom)(?![a-z])"
)
_BORROWED_FIX = re.compile(r"(?<![a-z])(?:bugfix|fix(?:e[sd]|ing)?(?![a-z])|bug|npe|nullpointer)")

_WITHOUT_ACCENTS = str.maketrans("áàâãäçéèêëíîïñóôõöúùûüё’", "aaaaaceeeeiiinoooouuuuе'")
_PART = re.compile(r"(?:(?![,;+。]|\. | (?:und|et|y|e|и|및) ).)+")
_PLAIN_START = re.compile(r"[^\W_]*(?![?*{])")  # the letters with which every match of a word starts
_LONGEST_SUBJECT = 200


def look_up(message: str) -> GlossaryMatch:
    subject = unicodedata.normalize("NFKC", message.partition("\n")[0][:_LONGEST_SUBJECT])
    text = subject.lower().translate(_WITHOUT_ACCENTS)
    if not _has_any_word(text):
        return GlossaryMatch(Meaning.UNKNOWN)
    patterns = _patterns(ascii_only=text.isascii())
    text = patterns.harmless.sub(lambda found: " " * len(found[0]), text)
    # "Fix the total, and add a test" is a fix, but "fix the test" is none.
    meaning = max((_meaning_of(part, patterns) for part in _PART.findall(text)), default=Meaning.UNKNOWN)
    if meaning is Meaning.OTHER_WORK and _BORROWED_FIX.search(text):
        return GlossaryMatch(Meaning.UNKNOWN)
    found = [*patterns.fix.finditer(text), *patterns.symptom.finditer(text)] if meaning >= Meaning.SYMPTOM else []
    return GlossaryMatch(meaning, tuple(dict.fromkeys(subject[word.start() : word.end()] for word in found[:3])))


class _Patterns(NamedTuple):
    """The `_Words` of all languages."""

    fix: re.Pattern[str]
    symptom: re.Pattern[str]
    harmless: re.Pattern[str]
    other_work: re.Pattern[str]
    not_the_product: re.Pattern[str]


def _meaning_of(part: str, patterns: _Patterns) -> Meaning:
    is_fix, has_symptom = patterns.fix.search(part), patterns.symptom.search(part)
    if patterns.not_the_product.search(part) or ((is_fix or has_symptom) and _BORROWED_NOT_THE_PRODUCT.search(part)):
        return Meaning.NOT_THE_PRODUCT
    if is_fix:
        return Meaning.FIX
    if patterns.other_work.search(part):
        return Meaning.OTHER_WORK
    return Meaning.SYMPTOM if has_symptom else Meaning.UNKNOWN


def _has_any_word(text: str) -> bool:
    """Most subjects have none. Compiling all words is slow, so only those whose first letters are there are tried."""
    likely = [word for start, word in _words_by_start(ascii_only=text.isascii()) if start in text]
    return any(_compile(word).search(text) for word in likely)


@cache
def _words_by_start(*, ascii_only: bool) -> list[tuple[str, str]]:
    words = (word for kind in _Words._fields for word in _words(kind, ascii_only))
    return [(start[0] if (start := _PLAIN_START.match(word.removeprefix("~"))) else "", word) for word in words]


@cache
def _patterns(*, ascii_only: bool) -> _Patterns:
    return _Patterns(**{kind: _compile(*_words(kind, ascii_only)) for kind in _Words._fields})


def _words(kind: str, ascii_only: bool) -> list[str]:
    """Most subjects are ASCII, and need only a third of the words."""
    words = (word for language in _LANGUAGES.values() for word in getattr(language, kind).split())
    return [word for word in words if word.isascii() or not ascii_only]


@cache
def _compile(*words: str) -> re.Pattern[str]:
    starts: list[str] = []
    anywhere: list[str] = []
    for word in words:
        expression = word.removeprefix("~").replace("_", " ")
        is_word_start = re.match(r"(?:\(\?:)?[a-zа-я]", word)
        (starts if is_word_start else anywhere).append(expression)
    at_starts = [rf"(?<![a-zа-я])(?:{'|'.join(starts)})"] if starts else []
    return re.compile("(?:{})[a-zа-я]*".format("|".join([*at_starts, *anywhere])))
