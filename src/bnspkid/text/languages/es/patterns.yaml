# Synthetic: patterns of Spanish radio and television, written by a language model. No line is a
# quotation. The notation is described in docs/recipes.md.
language: es
rules:
  show:
    - "<opening> <item> [|<closing>]"
    - "<opening> <item> <item> [|<item> <item>] [|<closing>]"
    - "<item> [|<item>]"
    - "<podcast>"
    - "<briefing>"
    - "<briefing>"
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
    - "@anchor <hello>[, soy|, les habla|, les saluda|, mi nombre es|. Yo soy] {anchor}[| y estas son las noticias| desde <city>]. <news>"
    - "@anchor [Bienvenidos a|Esto es|Están escuchando] <programme>[, con|. Soy|. Les acompaña] {anchor}. <news>"
    - "@voice [<programme>, con|Las noticias, con] {anchor}. @anchor [<hello>.|] <news>"
    - "@anchor <hello>. <news>"
  closing:
    - "@anchor [Hasta aquí las noticias.|Gracias por acompañarnos.] [Les habló {anchor}.|Soy {anchor}.|] [|En la producción, {someone}.|Se quedan con {someone}.] [Hasta mañana.|]"
  podcast:
    - "@anchor <news> [Soy|Me llamo] {anchor}. <news> <welcome> @guest <reply> <exchanges> <exchanges> [|@anchor <thanks>] [|<closing>]"
    - "@anchor <talk> [Adelante.|Siguiente pregunta.|] @witness [<hello>|Gracias][|, presidente|, ministra]. [|Soy] {witness}, de <station>. <talk> <question> @anchor <view> <view> [|@rival <hello>. {rival}, [de|para] <station>. <question> @anchor <view>]"
  briefing:
    - "@anchor <hello>. <news> <agenda> [|<talk>] <call_guest> @guest <leave> <talk> <talk> [@anchor <thank_guest> <call_witness>|[Le cedo la palabra a|Sigue|Ahora les explica] {witness}.|Es todo.|Muchas gracias.] @witness <leave> <talk> <talk> @anchor [|Gracias, {witness.first}.] <news> <questions>"
    - "@anchor <hello>. <news> <news> <call_guest> @guest <leave> <talk> <talk> @anchor <thank_guest> <news> <questions>"
  agenda:
    - "[Primero informa|Empieza|Va a exponer] [|<job>] {guest}[, y luego|, después|, y al final] [|<job>] {witness}."
    - "[Hoy están aquí|Me acompañan] [|<job>] [{guest}, {someone} y {witness}|{witness}, {guest} y {someone}|{guest}, <a_job>, y {witness}]."
  call_guest:
    - "[|Entonces,|Bueno,] [vamos con|empezamos con|le damos la palabra a|tiene la palabra|escuchamos a|que nos explique] [{guest}|{guest}|{guest.first}|<job> {guest}|<job> {guest.last}][|, <a_job>]. [||Adelante.]"
    - "[Adelante, {guest.first}|{guest.first}, por favor|{guest.first}, adelante|{guest:Doctor/Doctora} {guest.last}, por favor]."
  call_witness: ["[Adelante, {witness.first}|{witness.first}|Sigue {witness.first}|A continuación, <job> {witness}|Ahora {witness}, por favor]."]
  thank_guest: ["", "[Gracias|Muchas gracias], [{guest.first}|{guest:doctor/doctora} {guest.last}]."]
  leave: ["[Con su permiso.|Con permiso.|Muchas gracias.|Gracias.|] [<hello> a todas y a todos.|<hello>.|]"]
  questions:
    - "@passer <hello>. [|{passer}, de <station>.] <news> <question> @anchor <view> <news> [|<questions>]"
    - "@rival <hello>. {rival}, de <station>. <question> @anchor <view> [|[A ver,|Lo explica] {guest.first}. @guest <view> @anchor <talk>]"
  toss:
    - "[Informa|Nos lo cuenta|Los detalles, con|Desde <city>,|Es una crónica de|El reporte de|Más información con] [|nuestra corresponsal] {reporter}."
    - "[|Nuestro enviado especial] {reporter} [tiene los detalles|nos informa|ha estado allí|nos amplía la noticia]."
  sign_off: ["{reporter}, [<station>|<station>, <city>].", "[Desde <city>,|Para <station>,|Informó] {reporter}."]
  back: ["[Gracias, {reporter.first}|Muchas gracias, {reporter}|Era {reporter}, desde <city>|Un reportaje de {reporter}]."]
  clip:
    - "[|<job>] {guest} [respondió <when>|defendió el plan|no está de acuerdo|es <a_job>|lo explica así|criticó a {someone}|lo perdió todo]. @guest <view>"
    - "[Escuchamos a|Habla|Así lo dijo|Lo explica] [|<job>] {guest}[|, <a_job>]. @guest <view>"
    - "{fact} @guest <view> @reporter [Era|Son palabras de|Lo decía] [|<job>] {guest}[|, <a_job>]."
  unnamed_clip:
    - "[Los vecinos están preocupados.|Hay opiniones para todo.|] @passer <view>"
    - "[Habla el abogado de|Así reaccionan los seguidores de|La oposición critica a|Crece la presión sobre] {someone}. @passer <view>"
  live:
    - "@anchor <news> [En <city> está|Vamos con|Conectamos con|Nos enlazamos con] {reporter}. [{reporter.first},|<hello>, {reporter.first},|Adelante,|] <question> @reporter [Sí, {anchor.first},|Así es,|<hello>.|] <news> @anchor [<back>|Gracias.]"
  interview:
    - "@anchor <news> <welcome> @guest <reply> <exchanges> @anchor [<thanks>|<news>]"
    - "@anchor <question> @guest <view> <exchange> @anchor [Era|Hemos hablado con] {guest}, <a_job>."
  welcome:
    - "[Nos acompaña|Está con nosotros|Saludamos a|Tenemos en la línea a|Hoy hablamos con|Le doy la palabra a] [|<job>] {guest}[|, <a_job>]. [<hello>.|<hello>, {guest:señor/señora} {guest.last}.|{guest:Bienvenido/Bienvenida}, {guest.first}.|]"
    - "{guest}, <hello>."
  reply: ["[<hello>|Hola|Gracias por la invitación][||, {anchor.first}]."]
  exchange: ["@anchor [||||{guest:Señor/Señora} {guest.last},|{guest.first},] [|<news>] <question> @guest <view> [<talk>|<about>|]"]
  thanks: ["[Muchas gracias|Gracias por su tiempo], [{guest}|{guest.first}|{guest:señor/señora} {guest.last}]. [|@guest A ustedes.]"]
  panel:
    - "@anchor <news> [Nos acompañan|Hoy debaten] {guest}, <a_job>, y {witness}. {guest.first}, <question> @guest <view> @anchor {witness.first}, <question> @witness [|Coincido con {guest.first}.] <view> [|<exchange>]"
  about:
    - "[|<job>] {someone} [ha dimitido|murió <when>|fue detenido|ganó las elecciones|no quiso hacer comentarios|se reunió con {someone}]."
    - "[El premio es para|Es un revés para|Soy amigo de|Sustituye a] {someone}."
  question: ["¿qué ha pasado?", "¿qué se sabe?", "¿qué significa esto?", "{talk} ¿Por qué?", "{talk} ¿Es así?", "¿qué le responde a {someone}?"]
  hello: [buenos días, buenas tardes, buenas noches, hola]
  station: [Radio Nacional, Televisión Española, Cadena SER, Univision, Noticias Caracol, Telemundo, El Universal]
  programme: [el informativo, Hoy por Hoy, el noticiero, nuestro programa]
  city: [Madrid, Bogotá, Buenos Aires, Bruselas, Lima, Barcelona, Monterrey, Washington]
  job: [el alcalde, la ministra, el doctor, la profesora, el presidente, la senadora, el economista]
  a_job: [profesora de economía, director del hospital, portavoz del sindicato, abogada, vecino del barrio]
  when: [hoy, ayer, anoche, el lunes]
