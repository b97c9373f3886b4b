# Synthetic: patterns of English-language news, written by a language model. No line is a quotation.
# The notation is described in docs/names.md.
language: en
rules:
  show:
    - "<opening> <item> [|<closing>]"
    - "<opening> <item> <item> [|<closing>]"
    - "<opening> <item> <item> <item> <item> <closing>"
    - "<opening> <item> <item> <item> <item> <item> <item> <item> <closing>"
    - "<item>"
    - "<item> <item> [|<item>] [|<closing>]"
  opening:
    - "@anchor <hello>[,|.] [I'm|I am|this is|my name is] {anchor}[| with the news| in <city>| and this is <programme>|, in for {someone}|, and here are the headlines]. <news>"
    - "@anchor [Live from|From] <station> in <city>, [I'm|this is] {anchor}. <news>"
    - "@anchor [This is|You're listening to|Welcome to|It's] <programme>. I'm {anchor}. [|@cohost And I'm {cohost}. <talk>] @anchor <news>"
    - "@anchor <hello>, and welcome to <programme>[ with me,|. I'm your host,|, I'm] {anchor}. <news>"
    - "@anchor [<station> with|<hello>,] {anchor} [here.|with you this hour.] <news>"
    - "@voice [This is <programme> with|<programme>, with|And now the news, read by|It's <hour> o'clock. Here with the news is|Now the headlines with|Here's|The news, with|From <city>, here is] {anchor}. @anchor [<hello>.|<hello>.|Thank you.|] <news>"
    - "@anchor <hello>. <news>"
    - "@anchor <hello>[, I'm {anchor}|]. [With me|Joining me|Also here|Alongside me] [today|tonight|as always] is {cohost}. [|Hi, {cohost.first}.] @cohost [Hi|Hello|Good to be here][, {anchor.first}|]. <talk>"
  closing:
    - "@anchor [That's the news|That's all for now|And that's our programme]. [I'm {anchor}.|I'm {anchor}, <station>.|From me, {anchor}, goodbye.|] [Thanks for listening.|Good night.|]"
    - "@anchor <talk> [I'm {anchor}, and this is <station>.|{anchor}, <station>, <city>.|This is {anchor} in <city>.|I'm {anchor}.]"
    - "@anchor [Our show was produced by|Our editor is|This episode was mixed by] {someone}[| and {someone}]. [I'm {anchor}.|] [|{someone} is here tomorrow.|Up next, {someone}.]"
    - "@anchor <talk>"
  item: ["@new <package>", "@new <package>", "@new <live>", "@new <interview>", "@new <interview>", "@new @anchor <news> <clip> @anchor <after_clip> <talk>", "@new @anchor <news> <unnamed_clip> @anchor <talk>", "@new <panel>", "@new <handover>", "@new <call>"]
  package:
    - "@anchor <news> <toss> @reporter <body> <sign_off> [|@anchor <back>]"
    - "@anchor <news> <toss> @reporter <body> @anchor <back>"
    - "@anchor <news> <toss> @reporter <body>"
    - "@anchor <news> @reporter <body> <sign_off>"
    - "@anchor <news> @reporter <body> @anchor [|That was] [|our <beat> correspondent] {reporter} [reporting|reporting from <city>|with that report]."
  body:
    - "<news>"
    - "<news> <clip> @reporter <after_clip> <talk>"
    - "<news> <clip> @reporter <after_clip> <talk> <second_clip> @reporter <talk>"
    - "<talk> <unnamed_clip> @reporter <talk> [|<clip> @reporter <talk>]"
    - "<talk> @guest <talk> @reporter [That's|That was|That is] [|<job>] {guest}[|, <a_job>|, speaking <when>]. <talk>"
    - "<talk> @guest <talk> @reporter {guest} [is <a_job>|runs a shop in <city>|has lived here for years|was there]. [|<talk> @guest <talk> @reporter] <talk>"
  toss:
    - "[|<station>'s|Our <beat> correspondent|Our reporter|Correspondent] {reporter} [reports|has more|has the story|has the details|explains|has this report|reports from <city>|is following the story|sent this report|takes a look|has been finding out why|went to see]."
    - "[Here's|More from|This report from|Details from|With more, here's|From <city>, here's|We get more from] [|our <beat> editor|<station>'s|our correspondent] {reporter}[| in <city>]."
    - "[As|From <city>,] [|<station>'s] {reporter} reports, <talk>"
  sign_off:
    - "{reporter}, <station>[|, <city>|, in <city>]."
    - "{reporter}, <station>[|, <city>|, in <city>]."
    - "[For <station>,|In <city>,|Reporting from <city>,|Live in <city>,] [I'm|I'm|this is|] {reporter}[|, <station>| in <city>]. [||Back to you.|Back to you, {anchor.first}.]"
    - "[|This is] {reporter} [reporting|reporting for <station>|for <station>|in <city> for <station>]."
  back:
    - "[{reporter.first}, thank you|Thanks, {reporter.first}|{reporter}, thanks|Thank you, {reporter.first}|Our thanks to {reporter}]."
    - "[|That was|That's] {reporter} [in <city>|reporting|there|reporting from <city>|with that report]."
  clip:
    - "[|<job>] {guest} [says|said|told reporters|explains|warns|argues|told us] <talk> @guest <talk>"
    - "[|<job>] {guest} [is <a_job>|works in <city>|leads the group|studies this|saw it happen|disagrees]. [|<talk>] [|He says|She says] [|{talk}] @guest <talk>"
    - "[Here's|Here is|This is|Listen to|We asked|I spoke to|I met] [|<job>] {guest}[|, <a_job>| <when>|, speaking <when>]. @guest <talk>"
    - "[|<job>] {guest} [spoke <when>|had this to say|put it this way|responded to {someone} <when>|defended the plan]. [|Take a listen.|Listen.|Here's what he said.|Here's what she said.] @guest <talk>"
    - "<job> {guest}. @guest <talk>"
    - "<talk> @guest [My name is|I'm] {guest}[|, I'm <a_job>| and I live in <city>]. <talk>"
  second_clip:
    - "[But|And|] [|<job>] {witness} [says|isn't so sure.|agrees.|sees it differently.] [{talk}|] @witness <talk>"
    - "[{guest.last} says|Mr. {guest.last} says|Ms. {guest.last} adds|Again, {guest}.|{guest} again.] [{talk}|] @guest <talk>"
    - "@witness <talk>"
  after_clip: ["", "", "", "{guest.last} [says|added|also said] {talk}", "[|That was] {guest}[, speaking <when>| there]."]
  unnamed_clip:
    - "[People here are worried.|One resident told us this.|Some were not happy.|Not everyone agrees.|] @passer <talk>"
    - "[A spokesman for|A lawyer for|Supporters of|A neighbour of|Critics of|The family of] {someone} [spoke <when>|had this to say|said this]. @passer <talk>"
  live:
    - "@anchor <news> [|Our correspondent|<station>'s] {reporter} [is in <city>|joins us now|is live in <city>|is there for us|joins us from <city>]. [{reporter.first}, <question>|<question>|<hello>, {reporter.first}.|] @reporter [{anchor.first},|Well, {anchor.first},|<hello>, {anchor.first}.|Well,|] <news> [|@anchor <question> @reporter <talk>] [|{anchor.first}?|Back to you.] @anchor [<back>|Thank you.]"
    - "@anchor <news> [Let's go to|Let's bring in|Over to|We turn to|Let's cross to] [|our <beat> correspondent] {reporter}[| in <city>]. [|{reporter.first}?] @reporter [Thanks, {anchor.first}.|Yes,|] <news> @anchor [<back>|<talk>]"
  interview:
    - "@anchor <news> <welcome> @guest <reply> @anchor <question> @guest <news> [|<exchange>] [|<exchange> <exchange>] @anchor [<thanks>|<talk>]"
    - "@anchor <welcome> <question> @guest <news> <exchange> [|<exchange>] [|@anchor <thanks>]"
    - "@anchor <question> @guest <talk> <exchange> @anchor [|That was|I've been speaking with] {guest}, <a_job>[|, thank you|. Thanks for your time]."
  welcome:
    - "[Joining me now is|With me is|My guest is|I'm joined by|We're joined now by|On the line is|Our guest today is|Let's talk to|Please welcome] [|<job>] {guest}[|, <a_job>|, who worked with {someone}]. [|<talk>] [Welcome.|<hello>.|Thanks for being here.|Welcome, {guest.first}.|Mr. {guest.last}, welcome.|Dr. {guest.last}, <hello>.|]"
    - "{guest} is <a_job>[ and joins us now|, and is with us|]. [Welcome to the programme.|<hello>.|{guest.first}, welcome.]"
  reply: ["[Thank you|Thanks|<hello>|Thanks for having me|Good to be here|Hi][|, {anchor.first}]."]
  exchange: ["@anchor [|||{guest.first},|Mr. {guest.last},|{guest},] <question> @guest [|||Well, {anchor.first},] <news>"]
  thanks: ["[{guest}, thank you|Thank you, {guest.first}|Thanks, Ms. {guest.last}|Professor {guest.last}, thanks for your time|Thank you very much]. [|@guest [Thank you|My pleasure][|, {anchor.first}].]"]
  panel:
    - "@anchor <news> [With me are|Joining us,|Let's bring in] {guest}, <a_job>, and {witness}[|, <a_job>]. [{guest.first}|{guest}|Mr. {guest.last}], <question> @guest <news> @anchor [{witness.first}|{witness}|Ms. {witness.last}][?|, <question>] @witness [|I agree with {guest.first}.] <news> [|<exchange>] @anchor [Thank you both.|{guest}, {witness}, thank you.]"
    - "@anchor <news> [With me are|Joining us,|Let's bring in] {witness} and {guest}. [{guest.first}, let me start with you.|I'll start with you, {guest.first}.|{guest.first}, you first.] <question> @guest <news> @anchor [And|What about you,|] {witness.first}? @witness <news> @anchor <talk>"
  handover:
    - "@anchor <talk> [Now the weather with|Time for sport with|With the business news, here's|And now the markets, with|Traffic now, with] {reporter}. [|{reporter.first}?] @reporter [Thanks, {anchor.first}.|<hello>.|] <news> [|@anchor Thanks, {reporter.first}.]"
  call:
    - "@anchor <talk> [Our next caller is|Let's hear from|On the line,] {guest} [from|in] <city>. [|Go ahead, {guest.first}.] @guest [Hi, {anchor.first}.|Hello.|] <talk> @anchor <talk>"
    - "@anchor <talk> @guest [Hi|Hello][|, {anchor.first}], [this is|it's|my name is] {guest}[| calling from <city>| from <city>]. <talk> @anchor [|Thanks, {guest.first}.] <talk>"
  news: ["<talk>", "<talk>", "<talk> <about>", "<about> <talk>", "<talk> <about> <talk>"]
  about:
    - "[|<job>] {someone} [has resigned|died <when>|was arrested <when>|is due in <city> tomorrow|won the vote|denies the charges|could not be reached|declined to comment|met {someone} <when>|scored twice]."
    - "[|<job>] {someone} [said|says|wrote|announced] [in a statement|<when>|that] {talk}"
    - "[Police have named the man as|The award went to|That is a problem for|It was written by|They blame|She will replace|I'm not|I'm a friend of|This is bad news for] {someone}."
  talk: ["{talk}", "{talk} {talk}", "{talk} {talk}", "{talk} {talk} {talk}"]
  question: ["what happened?", "what do we know?", "what comes next?", "how serious is this?", "what's the latest?", "{talk} Why?", "{talk} Is that right?", "what do you make of {someone}?"]
  hello: [Good morning, Good evening, Good afternoon, Hello]
  station: [NPR News, BBC News, CBS News, ABC News, CBC News, Sky News, Channel Four News, Fox News, NBC News, VOA News, City Radio, Eyewitness News, News Nine, CNN, Reuters, KQED]
  programme: [the evening news, Morning Report, the World Tonight, Newshour, the Daily Briefing, the news at six, the programme, the show]
  city: [London, Washington, New York, Chicago, Paris, Nairobi, Los Angeles, Toronto, Brussels, Sydney, Jerusalem, Leeds, San Diego, Hong Kong, Denver]
  hour: [six, seven, nine, ten]
  beat: [political, health, economics, science, foreign, chief, business, sports]
  job: [Mayor, Senator, Governor, Professor, Dr., Prime Minister, President, Police Chief, Economist, Spokeswoman, Attorney, Coach, Farmer, Union leader, Councillor, Foreign Secretary, Judge, Captain, Chief executive, Sir]
  a_job: [a professor of economics, the director of the hospital, a teacher, the author of a new book, a former adviser, an analyst, the head of the union, a nurse]
  when: [today, yesterday, last night, this morning, on Monday, earlier]
