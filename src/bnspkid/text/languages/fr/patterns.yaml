# Synthetic: patterns of French radio and television, written by a language model. No line is a
# quotation. The notation is described in docs/recipes.md.
language: fr
rules:
  show:
    - "<opening> [|<item>]"
    - "<opening> <item> <item> [|<closing>]"
    - "<opening> <item> <item> <item> <item> <closing>"
    - "<opening> <item> <item> <item> <item> <item> <item> <item> <closing>"
    - "<item>"
    - "[|@anchor {fact} <toss>] <film>"
    - "<opening> [|<headlines>] @new @anchor {fact} [<toss>|] <film> [|<item>]"
    - "<item> <item> [|<item>] [|<closing>]"
  opening:
    - "[|@anchor <talk>] @cohost [|<talk>] [|<station>, il est <hour>.] <announce> @anchor [<hello>.|<hello> !|<hello> à tous.|<hello> {cohost.first}, <hello> à tous.|Merci {cohost.first}.|] <news>"
    - "[|@anchor <talk>] @cohost [|Il est <hour>.] <announce> [|<hello> {anchor.first}.] @anchor [<hello>.|<hello> à tous.|] <news>"
    - "@anchor <hello>[| à tous| et bienvenue], [je suis|je m'appelle|ici|c'est] {anchor}[|, voici les titres|, vous écoutez <station>| et voici le journal]. <news>"
    - "@anchor [|Vous écoutez] <station>, [{anchor} au micro|{anchor} avec vous jusqu'à <hour>|ici {anchor}]. <news>"
    - "@anchor [Madame, monsieur, bonsoir|<hello> à tous|<hello> et bienvenue]. [|Voici les titres.|Dans l'actualité,] <news>"
    - "@anchor <hello>. [Avec moi|À mes côtés|Pour m'accompagner] [ce soir|ce matin|], {cohost}. [|<hello> {cohost.first}.] @cohost <hello>[| {anchor.first}| {anchor}]. <talk>"
  announce:
    - "[Le journal|Les informations|Le rappel des titres|L'essentiel de l'actualité|Le flash|Les titres|Le journal de <hour>][,| avec| présenté par|, c'est avec| vous est présenté par|, avec vous,] {anchor}[.|.| :]"
    - "[Tout de suite, le journal de|On retrouve|Voici le journal de|L'heure de retrouver] {anchor}."
  closing:
    - "@anchor [C'est la fin de ce journal|Merci de nous avoir suivis]. [|Dans un instant, {someone}.|Demain, vous retrouverez {someone}.|À la réalisation, {someone}.] [Bonne soirée.|À demain.]"
    - "@anchor <talk> @cohost [Merci {anchor}|Merci {anchor.first}|C'était le journal de {anchor}|{anchor}, merci]. <talk>"
    - "@anchor <talk> [C'était {anchor}, à demain.|]"
  item: ["@new <package>", "@new <package>", "@new <live>", "@new <interview>", "@new <interview>", "@new @anchor <news> <clip> @anchor <after_clip> <talk>", "@new @anchor <news> <clip> @anchor <after_clip>", "@new @anchor <news> <unnamed_clip> @anchor <talk>", "@new <panel>", "@new <handover>", "@new <call>"]
  package:
    - "@anchor <news> <toss> @reporter <body> [|<sign_off>] [|@anchor <back>]"
    - "@anchor <news> <toss> @reporter <body> @anchor <back>"
    - "@anchor <news> <toss> @reporter <body>"
    - "@anchor <news> @reporter <body> <sign_off>"
    - "@anchor <news> @reporter <body> @anchor [Un reportage de {reporter}|Reportage signé {reporter}|C'était {reporter}|Les explications de {reporter}|{reporter}, à <city>, pour <station>]."
  body:
    - "<news>"
    - "<news>"
    - "<news> <clip> @reporter <after_clip> <talk>"
    - "<news> <clip> @reporter <after_clip> <talk> <second_clip> @reporter <talk>"
    - "<talk> <unnamed_clip> @reporter <talk> [|<clip> @reporter <talk>]"
    - "<talk> @guest <talk> @reporter {guest}[, <a_job>.| est <a_job>.| habite ici depuis vingt ans.] [|<talk> @guest <talk> @reporter] <talk>"
  toss:
    - "[Reportage|Les précisions|Un reportage|L'analyse] [de |d']{reporter}[| à <city>]."
    - "[Le reportage|Reportage|Les précisions|Les explications|Le récit] [de |de |d']{reporter}."
    - "[Reportage|Le reportage|Les précisions|Les explications|Le récit|L'enquête|Un sujet|Le point|L'analyse|Le décryptage|La correspondance] [|à <city>] [de |d'|de notre correspondant |de notre envoyée spéciale ]{reporter}[||| et {someone}]."
    - "[Les détails|Le point|Explications|Retour sur cette journée|On fait le point|On en parle] avec {reporter}[| à <city>]."
    - "[|À <city>,|De <city>,|Reportage,|Sur place,|Récit,|Pour <station>,] {reporter}."
    - "{reporter} [a suivi l'audience|s'est rendu sur place|les a rencontrés|a mené l'enquête|nous explique pourquoi|était à <city>]."
  sign_off:
    - "{reporter}, [<city>, <station>|<station>|à <city>, pour <station>|pour <station>]."
    - "[À <city>,|<city>,|Depuis <city>,|Ici] {reporter}[,| pour] <station>."
    - "C'était {reporter}, [en direct de <city>|pour <station>]."
  back:
    - "[Merci {reporter.first}|Merci {reporter}|Merci beaucoup, {reporter}|{reporter}, merci|Merci {reporter.first} pour ces précisions]."
    - "[|C'était] {reporter}[, en direct de <city>| à <city>|, pour <station>|, avec les images de {someone}]."
  clip:
    - "[Écoutez|On écoute|Écoutons|Je vous propose d'écouter|La réaction de|Le témoignage de|L'avis de|La colère de|La réponse de|C'est ce qu'explique|C'est ce que dit|Comme le rappelle] [|<job>] {guest}[||, <a_job>|, au micro de {someone}|, <when>]. @guest <talk>"
    - "[|Pour|Selon] [|<job>] {guest}, [|<a_job>,] {talk} [|Écoutez.|On l'écoute.] @guest <talk>"
    - "[|<job>] {guest} [est <a_job>|s'est exprimé <when>|ne décolère pas|a répondu à {someone}|était sur place|s'en félicite]. [|<talk>] [||Écoutez-le.|Écoutez-la.] @guest <talk>"
    - "{guest}, <a_job>. @guest <talk>"
    - "<talk> @guest [Je m'appelle|Je suis|Moi, c'est|Mon nom est] {guest}[|, je suis <a_job>|, j'habite à <city>]. <talk>"
  second_clip:
    - "[Même avis pour|Ce que conteste|Réponse de|Inquiétude aussi pour] [|<job>] {witness}[|, <a_job>]. @witness <talk>"
    - "[Monsieur {guest.last} ajoute|Pour madame {guest.last},|{guest} le reconnaît,] {talk} @guest <talk>"
    - "@witness <talk>"
  after_clip: ["", "", "", "{guest}[, <a_job>|, au micro de {someone}|, interrogé par {someone}|, <when> sur <station>|, joint par {someone}].", "[Des propos recueillis par|Propos recueillis par] {someone}."]
  unnamed_clip:
    - "[Ici, les habitants sont inquiets.|Écoutez cette riveraine.|Les avis sont partagés.|] @passer <talk>"
    - "[L'avocat de|Les proches de|Un voisin de|Les partisans de|La famille de] {someone} [ne comprend pas|témoigne|réagit]. @passer <talk>"
  live:
    - "@anchor <news> [On retrouve|On rejoint|En direct de <city>,|Nous partons à <city> retrouver|Sur place, notre envoyé spécial] {reporter}[| à <city>]. [{reporter.first}, <question>|<question>|<hello> {reporter.first}.|] @reporter [Oui {anchor.first},|Eh bien,|<hello> {anchor.first}.|Oui, <hello>,|Écoutez,|] <news> [|@anchor <question> @reporter <talk>] @anchor [<back>|Merci.]"
    - "@anchor <news> [|<hello>] {reporter}, vous êtes [à <city>|sur place|en direct de <city>][| pour <station>], <question> @reporter [Oui,|Tout à fait,|Effectivement, {anchor.first},|] <news> @anchor [<back>|<talk>]"
  interview:
    - "@anchor <news> <welcome> @guest <reply> @anchor [|Vous êtes <a_job>.] <question> @guest <news> [|<exchange>] [|<exchange> <exchange>] @anchor [<thanks>|<talk>]"
    - "@anchor <welcome> <question> @guest <news> <exchange> [|<exchange>] [|@anchor <thanks>]"
    - "@anchor <question> @guest <talk> <exchange> @anchor [Merci {guest}|C'était {guest}|{guest}, merci], [<a_job>|d'avoir été avec nous]."
  welcome:
    - "[Notre invité est|Mon invitée ce matin,|Nous recevons|Je reçois|Avec nous,|Nous sommes en ligne avec|Pour en parler,|J'accueille|Nous accueillons] [|<job>] {guest}[|, <a_job>|, proche de {someone}]. [|<talk>] [<hello>.|<hello> {guest}.|Merci d'être avec nous.|<hello> monsieur {guest.last}.|<hello> madame.|]"
    - "[<hello> {guest}|{guest}, <hello>][.|, vous êtes <a_job>.|, merci d'être là.]"
    - "{guest} est [notre invité|avec nous|sur ce plateau]. <hello>."
  reply: ["[<hello>|<hello>|Merci|Merci de m'inviter][|| {anchor.first}| {anchor}]."]
  exchange: ["@anchor [|||{guest},|Monsieur {guest.last},|Mais {guest},|Madame {guest.last},] <question> @guest [||||Écoutez, {anchor},|Vous savez, monsieur {anchor.last},] <news>"]
  thanks: ["[Merci {guest}|Merci beaucoup, {guest}|{guest}, merci|Merci monsieur {guest.last}|Merci à vous][|| d'avoir répondu à nos questions]. [|@guest Merci[| à vous].]"]
  panel:
    - "@anchor <news> [Avec nous,|Pour en débattre,|Sur ce plateau,] {guest}, <a_job>, et {witness}[|, <a_job>]. [{guest}|Monsieur {guest.last}], <question> @guest <news> @anchor [{witness}|Madame {witness.last}|Votre réponse, {witness}][ ?|, <question>] @witness [|Je suis d'accord avec {guest}.] <news> [|<exchange>] @anchor [Merci à tous les deux.|Merci {guest}, merci {witness}.]"
    - "@anchor <news> [Nos invités,|Face à face,] {witness} et {guest}. [Je commence avec vous, {guest}.|{guest}, d'abord.] <question> @guest <news> @anchor [Et vous,|Qu'en pensez-vous,|] {witness} ? @witness <news> @anchor <talk>"
  headlines:
    - "@anchor [Dans ce journal,|Au sommaire,] [nous serons à <city> avec|le reportage à suivre de|nous retrouverons] {someone}. [Les sports avec {someone}.|] Mais d'abord, {fact}"
  film:
    - "@reporter {fact} <scene> <scene> [|<scene> <scene>] @reporter {fact} [|<sign_off>] [|@anchor <back>|@anchor <gathered>]"
    - "@anchor <guest_acts> @guest <view> @anchor <gathered> {fact}"
    - "@anchor {fact} [|<others_act>] @passer <view> @anchor <gathered> {fact}"
  gathered:
    - "[Propos recueillis par|Des propos recueillis par|Un témoignage recueilli par|Une interview réalisée par|Au micro de|Des propos recueillis à <city> par|Il répondait à|Elle répondait aux questions de] {someone}[|| pour <station>]."
  scene:
    - "@reporter [|{fact}] <guest_acts> @guest <view> [||@passer <opinion>]"
    - "@reporter [|{fact}] [|Mais|De son côté,] {rival} [dénonce un scandale|n'y croit pas|a aussitôt répliqué|accuse <guest_name>]. @rival [<view>|<opinion>]"
    - "@reporter {fact} [@passer|@other] <view>"
    - "@reporter [|{fact}] <guest_acts> [|Mais|Dans la rue,] [les habitants|les syndicats|les électeurs|certains élus] [restent sceptiques|ne décolèrent pas|sont partagés|en veulent plus]. [@passer|@other] [<view>|<opinion>]"
    - "@reporter [|{fact}] <others_act> [@passer|@other] [<view>|<opinion>]"
    - "@reporter [|{fact}] [|Comme|Parmi eux,] {witness} [a tout perdu|, <a_job>, n'en revient pas|vit ici depuis trente ans|a tout vu]. @witness <view>"
  guest_name: ["{guest}", "{guest}", "{guest:le/la} {guest.post} {guest}", "{guest:le/la} {guest.post}"]
  guest_acts:
    - "[|Ce matin,|Mais|À <city>,] <guest_name> [a répondu|se défend|assume|a tenu à rassurer|hausse le ton|promet d'agir|a pris la parole|ne regrette rien]."
  others_act:
    - "[L'opposition|Les syndicats|La majorité|Les habitants|Ses proches] [s'en prennent à|critiquent|soutiennent|interpellent|en veulent à] [<guest_name>|{someone}]."
    - "[Nouveau revers pour|La pression monte sur|Mauvaise nouvelle pour] <guest_name>."
  view: ["{view}", "{view} {talk}", "{talk}"]
  opinion: ["[{guest}|{guest:Monsieur/Madame} {guest.last}|{guest:Il/Elle}] [doit partir|se trompe|fait du bon travail|nous a menti]. <view>"]
  post: [ministre, maire, Premier ministre, secrétaire d'État, juge]
  handover:
    - "@anchor <talk> [La météo|Les sports|La bourse|La revue de presse|La chronique éco|L'édito politique][,| avec|, c'est avec vous,] {reporter}. [|<hello> {reporter.first}.] @reporter [<hello> {anchor.first}.|<hello>.|] <news> [|@anchor Merci {reporter.first}.|@anchor Merci {reporter}.]"
  call:
    - "@anchor <talk> [Au standard,|Une question de|Nous avons en ligne] {guest}, [de|qui nous appelle de] <city>. [|<hello> {guest.first}.] @guest [Oui, <hello>.|<hello>.|] <talk> @anchor <talk>"
    - "@anchor <talk> @guest [Oui,|] <hello>, [|c'est|ici|je suis] {guest}[, de <city>| à l'appareil|, <a_job>]. <talk> @anchor <talk>"
  news: ["<talk>", "<talk>", "<talk> <about>", "<about> <talk>", "<talk> <about> <talk>"]
  about:
    - "[|<job>] {someone} [a démissionné|est mort <when>|a été mis en examen|est attendu à <city>|l'a emporté|dément|n'a pas souhaité répondre|a reçu {someone} <when>|a marqué deux buts]."
    - "[|<job>] {someone} [a déclaré|estime|écrit|a annoncé] [dans un communiqué|<when>|que] {talk}"
    - "[Le prix revient à|Un revers pour|C'est un film de|On a appris la mort de|Elle remplace|Je suis un ami de|Ils soutiennent|C'est le projet de] {someone}."
  talk: ["{talk}", "{talk} {talk}", "{talk} {talk}", "{talk} {talk} {talk}"]
  question: ["que s'est-il passé ?", "que sait-on ?", "quelle est la situation ?", "est-ce que c'est grave ?", "{talk} Pourquoi ?", "{talk} C'est bien ça ?", "que répondez-vous à {someone} ?"]
  hello: [bonjour, bonjour, bonsoir]
  station: [France Inter, France Info, RFI, Europe 1, RTL, BFM TV, France Culture, Radio-Canada, France 2, LCP, France Bleu]
  city: [Paris, Lyon, Marseille, Bruxelles, Washington, Dakar, Lille, Londres, Toulouse, Jérusalem, Rabat, Strasbourg]
  hour: [7 heures, 8 heures, treize heures, midi, 20 heures, 18h]
  job: [le ministre, la ministre de la Santé, le maire, le député, le professeur, le docteur, maître, le président, la sénatrice, le procureur, l'entraîneur, le Premier ministre, l'économiste, le général]
  a_job: [professeur d'économie, directrice de l'hôpital, porte-parole du syndicat, maire de la commune, avocat, députée, agriculteur, secrétaire général du parti]
  when: [hier, ce matin, hier soir, cet après-midi, lundi]
