# Synthetic: patterns of German radio and television, written by a language model. No line is a
# quotation. The notation is described in docs/recipes.md.
language: de
rules:
  show:
    - "<opening> <item> [|<closing>]"
    - "<opening> <item> <item> [|<item> <item>] [|<closing>]"
    - "<item> [|<item>]"
    - "<podcast>"
  item: ["@new <package>", "@new <package>", "@new <live>", "@new <interview>", "@new <interview>", "@new <panel>", "@new @anchor <news> <clip> @anchor <news>"]
  package:
    - "@anchor <news> <toss> @reporter <body> [|<sign_off>] [|@anchor <back>]"
    - "@anchor <news> @reporter <body> <sign_off>"
  body: ["<news>", "<news> <clip> @reporter {fact}", "<news> <clip> @reporter {fact} <unnamed_clip> @reporter {fact}", "{fact} <unnamed_clip> @reporter {fact} [|<clip> @reporter {fact}]"]
  news: ["{fact}", "{fact} {fact}", "{fact} <about>", "<about> {fact} {talk}"]
  talk: ["{talk}", "{talk} {talk}", "{talk} {talk} {talk} {talk}"]
  view: ["{view}", "{view} {talk}", "{talk} {view} {talk}"]
  exchanges: ["<exchange>", "<exchange> <exchange>", "<exchange> <exchange> <exchange> <exchange>"]
  opening:
    - "@anchor <hello>[, ich bin|, mein Name ist|. Am Mikrofon ist|. Im Studio|. Durch die Sendung führt Sie|, hier ist] {anchor}. <news>"
    - "@anchor [Willkommen zu|Sie hören|Hier ist] <programme>[ mit|, ich bin|. Ich heiße|, am Mikrofon] {anchor}. <news>"
    - "@voice [<programme> mit|Die Nachrichten mit|Heute im Studio:|Es ist acht Uhr, die Meldungen hat] {anchor}. @anchor [<hello>.|] <news>"
    - "@anchor <hello>, meine Damen und Herren. <news>"
  closing:
    - "@anchor [Das war <programme>.|So weit die Meldungen.] [Am Mikrofon war {anchor}.|Mein Name ist {anchor}.|Ich bin {anchor}.|] [|Redaktion: {someone}.|Morgen begrüßt Sie hier {someone}.|Danke an {someone} und {someone} für die Technik.] [Tschüss.|Bis morgen.]"
  podcast:
    - "[|@guest <view>] @anchor <news> [|<hello>.] [Ich bin|Mein Name ist] {anchor}[|, ich bin <a_job>| und arbeite bei <station>]. <news> <welcome> @guest <reply> <exchanges> <exchanges> [|@anchor <thanks>] [|<closing>]"
    - "@anchor <news> [Wir sprechen|Ich spreche|Darüber rede ich] [heute|wieder|wie jede Woche] mit [|Professor] {guest}[|, <a_job>]. [|<talk>] [|Ich bin {anchor}.|Mein Name ist {anchor}.] [|<talk>] [|{guest:Herr/Frau} {guest.last},] <question> @guest <view> <exchanges> <exchanges> [|@anchor <thanks>]"
  toss:
    - "[|Aus <city> berichtet|Einzelheiten von|Mehr dazu von|Ein Bericht von|Es berichtet|Aus <city>] {reporter}."
    - "[|Unser Korrespondent|Unsere Reporterin] {reporter} [berichtet|war dabei|hat die Einzelheiten|fasst zusammen|mit den Hintergründen|hat sich umgehört]."
  sign_off: ["{reporter}, [<city>|<station>|<station>, <city>].", "[Aus <city>|Für <station>] {reporter}."]
  back: ["[Danke, {reporter.first}|Vielen Dank, {reporter}|Ein Beitrag von {reporter}|Das war {reporter} aus <city>|{reporter} berichtete|Informationen von {reporter}]."]
  clip:
    - "[|<job>] {guest} [sagte <when>|verteidigte den Plan|sieht das anders|ist <a_job>|warnt|kritisierte {someone}|zeigte sich zufrieden]. @guest <view>"
    - "[Dazu|Das sagt|So sieht es|Das bestätigt] [|<job>] {guest}[|, <a_job>]. @guest <view>"
    - "{fact} @guest <view> @reporter [So|Sagt|Das war|Erklärt] [|<job>] {guest}[|, <a_job>]."
  unnamed_clip:
    - "[Die Anwohner sind besorgt.|Die Meinungen gehen auseinander.|] @passer <view>"
    - "[Der Anwalt von|Die Anhänger von|Ein Nachbar von|Die Opposition kritisiert|Der Druck wächst auf] {someone}[| ist empört]. @passer <view>"
  live:
    - "@anchor <news> [In <city> ist für uns|Vor Ort ist|Wir schalten zu|Live dabei ist] {reporter}. [{reporter.first},|{reporter:Herr/Frau} {reporter.last},|] <question> @reporter [Ja, {anchor.first},|Ja,|] <news> @anchor [<back>|Danke.]"
  interview:
    - "@anchor <news> <welcome> @guest <reply> <exchanges> @anchor [<thanks>|<news>]"
    - "@anchor <question> @guest <view> <exchange> @anchor [Das war|Im Gespräch war|So weit] {guest}, <a_job>."
  welcome:
    - "[Am Telefon ist|Bei mir im Studio ist|Mein Gast ist|Zugeschaltet ist uns|Ich begrüße|Darüber spreche ich mit] [|<job>] {guest}[|, <a_job>]. [<hello>.|<hello>, {guest:Herr/Frau} {guest.last}.|Hallo {guest.first}.|Schön, dass Sie da sind.]"
    - "<hello>, {guest}."
  reply: ["[<hello>|Hallo|Danke für die Einladung][||, {anchor:Herr/Frau} {anchor.last}|, {anchor.first}]."]
  exchange: ["@anchor [||||{guest:Herr/Frau} {guest.last},|{guest},] [|<news>] <question> @guest <view> [<talk>|<about>|]"]
  thanks: ["[Vielen Dank|Danke für das Gespräch|Danke für heute], [{guest}|{guest:Herr/Frau} {guest.last}]. [|@guest Gerne.]"]
  panel:
    - "@anchor <news> [Meine Gäste sind|Es diskutieren] {guest}, <a_job>, und {witness}. {guest:Herr/Frau} {guest.last}, <question> @guest <view> @anchor {witness:Herr/Frau} {witness.last}, <question> @witness [|Da hat {guest:Herr/Frau} {guest.last} recht.] <view> [|<exchange>]"
  about:
    - "[|<job>] {someone} [ist zurückgetreten|ist <when> gestorben|wurde festgenommen|hat die Wahl gewonnen|wollte sich nicht äußern|traf {someone}|hat dazu eine Studie veröffentlicht]."
    - "[Der Preis geht an|Das ist ein Problem für|Ich kenne die Arbeit von|Das schreibt auch|Wir haben <when> mit meinem Kollegen gesprochen, mit] {someone}."
  question: ["was ist passiert?", "wie geht es weiter?", "was bedeutet das?", "{talk} Stimmt das?", "{talk} Wie sehen Sie das?", "was sagen Sie zu {someone}?"]
  hello: [Guten Morgen, Guten Abend, Guten Tag, Hallo, Herzlich willkommen]
  station: [Deutschlandfunk, ARD, ZDF, WDR, ORF, SRF, Radio Bremen]
  programme: [das Morgenmagazin, die Tagesthemen, das Journal, unser Podcast, der Tag, das Echo]
  city: [Berlin, Wien, Brüssel, München, Zürich, Washington, Köln, Leipzig]
  job: [Bürgermeister, Ministerin, Professor, Dr., Kanzler, Parteichefin, Trainer, der Ökonom, die Historikerin]
  a_job: [Professorin für Geschichte, Leiter des Instituts, Sprecher der Polizei, Redakteurin, Autor, Vorsitzende des Verbands]
  when: [heute, gestern, am Abend, am Montag]
