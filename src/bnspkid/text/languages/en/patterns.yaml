# Synthetic: patterns of English-language news, written by a language model. No line is a quotation.
# The notation is described in docs/recipes.md.
language: en
rules:
  show:
    - "<opening> <item> [|<closing>]"
    - "<opening> <item> <item> [|<closing>]"
    - "<opening> <item> <item> <item> <item> <closing>"
    - "<opening> <item> <item> <item> <item> <item> <item> <item> <closing>"
    - "<item>"
    - "<film>"
    - "<film>"
    - "<film>"
    - "@anchor <lead_in> <film>"
    - "@anchor <lead_in> <film> [|@new @anchor <lead_in> <film>]"
    - "<opening> [|<headlines>] @new @anchor <lead_in> <film> <item> [|<closing>]"
    - "[<town_hall>|<town_hall>|<sponsors> [|<opening>|<item>]]"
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
  item: ["@new @anchor <lead_in> <film>", "@new <package>", "@new <package>", "@new <live>", "@new <interview>", "@new <interview>", "@new @anchor <news> <clip> @anchor <after_clip> <talk>", "@new @anchor <news> <unnamed_clip> @anchor <talk>", "@new <panel>", "@new <handover>", "@new <call>"]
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
    - "{reporter}, [<station>|Seven News|Ten News|Nine News|ITV News|SBS|RTE News|Al Jazeera|Lateline|One News|Global News|World News][||, <city>]."
    - "[In <city>,|At Parliament House,|At the courthouse,] {reporter}, <station>."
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
    - "<about> <crowd_acts> @passer [<view>|<ours>]"
    - "[A spokesman for|A lawyer for|Supporters of|A neighbour of|Critics of|The family of] {someone} [spoke <when>|had this to say|said this]. @passer <talk>"
  live:
    - "@anchor <news> [|Our correspondent|<station>'s] {reporter} [is in <city>|joins us now|is live in <city>|is there for us|joins us from <city>]. [{reporter.first}, <question>|<question>|<hello>, {reporter.first}.|] @reporter [{anchor.first},|Well, {anchor.first},|<hello>, {anchor.first}.|Well,|] <news> [|@anchor <question> @reporter <talk>] [|{anchor.first}?|Back to you.] @anchor [<back>|Thank you.]"
    - "@anchor <news> [Let's go to|Let's bring in|Over to|We turn to|Let's cross to] [|our <beat> correspondent] {reporter}[| in <city>]. [|{reporter.first}?] @reporter [Thanks, {anchor.first}.|Yes,|] <news> @anchor [<back>|<talk>]"
  interview:
    - "@anchor <news> <welcome> @guest <reply> @anchor <question> @guest <news> [|<exchange>] [|<exchange> <exchange>] @anchor [<thanks>|<talk>]"
    - "@anchor <welcome> <question> @guest <news> <exchange> [|<exchange>] [|@anchor <thanks>]"
    - "@anchor <question> @guest <talk> <exchange> @anchor [|That was|I've been speaking with] {guest}, <a_job>[|, thank you|. Thanks for your time]."
  welcome:
    - "[Joining me now is|With me is|My guest is|I'm joined by|We're joined now by|On the line is|Our guest today is|Let's talk to|Please welcome] [|<job>] {guest}[|, <a_job>|, who worked with {someone}|, <a_job> at {someone}| of {someone.last} {someone.last}]. [|<talk>] [Welcome.|<hello>.|Thanks for being here.|Welcome, {guest.first}.|Mr. {guest.last}, welcome.|Dr. {guest.last}, <hello>.|]"
    - "{guest} is <a_job>[ and joins us now|, and is with us|]. [Welcome to the programme.|<hello>.|{guest.first}, welcome.]"
  reply: ["[Thank you|Thanks|<hello>|Thanks for having me|Good to be here|Hi][|, {anchor.first}]."]
  exchange: ["@anchor [|||{guest.first},|Mr. {guest.last},|{guest},] <question> @guest [|||Well, {anchor.first},] <news>"]
  thanks: ["[{guest}, thank you|Thank you, {guest.first}|Thanks, Ms. {guest.last}|Professor {guest.last}, thanks for your time|Thank you very much]. [|@guest [Thank you|My pleasure][|, {anchor.first}].]"]
  panel:
    - "@anchor <news> [With me are|Joining us,|Let's bring in] {guest}, <a_job>, and {witness}[|, <a_job>]. [{guest.first}|{guest}|Mr. {guest.last}], <question> @guest <news> @anchor [{witness.first}|{witness}|Ms. {witness.last}][?|, <question>] @witness [|I agree with {guest.first}.] <news> [|<exchange>] @anchor [Thank you both.|{guest}, {witness}, thank you.]"
    - "@anchor <news> [With me are|Joining us,|Let's bring in] {witness} and {guest}. [{guest.first}, let me start with you.|I'll start with you, {guest.first}.|{guest.first}, you first.] <question> @guest <news> @anchor [And|What about you,|] {witness.first}? @witness <news> @anchor <talk>"
  headlines:
    - "@anchor [Tonight,|Coming up,|On the programme,] {someone} [reports on the floods|is in <city>|looks at prices]. {someone} [has the latest|talks to {someone}]. [Plus the sport with {someone}.|] But first, {fact}"
  sponsors:
    - "@voice [Support for <station> comes from|This programme is brought to you by|Funding is provided by|Sponsored by|With support from|This message comes from] {someone}[, offering degrees online|, now in <city>| and {someone}|, presenting {someone} in concert|]. {fact} [More online.|Details at the website.|] [|@cohost {talk} [You're listening to <station>.|It's <hour> o'clock.|This is <programme>.]]"
  town_hall:
    - "[|@anchor <hello>, and welcome. [I'm {anchor}.|]] [|@anchor [{guest}, welcome.|We are back with {guest.post} {guest}.|Welcome, {guest:Mr./Ms.} {guest.last}.] @guest <view>] <floor> [|<floor_again>]"
  floor:
    - "@anchor [|Let's take a question.|We have a question now.] [This is|Meet|Next up is|It comes from|Let's go to|I want to bring in] {witness}[| from <city>|, <a_job>]. [|{witness:He/She} voted for {someone} last time.|You're <a_job>.] [|{witness.first}?|Go ahead.] @witness [Thank you.|<hello>.|Hi.|] [|<address>,] <view> [<question>|what would you do?|what is your plan?] @guest [|Well, {witness.first},|Thank you, {witness.first}.|Thanks for the question.] <view> <view> [|@anchor <address>, <question> @guest <view>]"
    - "@passer [|Thank you.] <address>, <view> <question> @guest <view> <view> [|@anchor <question> @guest <view>]"
  floor_again:
    - "@anchor [And now|Our next voter is|This one is from] {rival}. @rival [|<hello>.] [|<address>,] <view> <question> @guest <view> <view>"
  address: ["{guest:Mr./Madam} {guest.post}", "{guest.post} {guest.last}", "{guest:Mr./Ms.} {guest.last}", "{guest.post}"]
  lead_in:
    - "<story> [|<story>] [<toss>|<toss>|]"
  film:
    - "[|@passer <view>] @reporter <story> <scene> <scene> @reporter <story> [<sign_off>|<sign_off>|<sign_off>|]"
    - "@reporter <story> <scene> <scene> <scene> <scene> @reporter <story> [<sign_off>|<sign_off>|]"
    - "[|@guest <bite>] @reporter <story> <scene> <scene> <scene> <scene> <scene> <scene> @reporter <story> [<sign_off>|<sign_off>|]"
  scene:
    - "@reporter [|<story>] [|But|And|Today] <guest_name> [has|is|was|told us|thinks|now says|has told colleagues|began by saying|has revealed] {fact} @guest <bite>"
    - "@reporter [|<story>] [|But|And] <rival_name> [has|is|was|thinks|argued|told supporters|accused <guest_name>,] {fact} @rival <riposte>"
    - "@reporter [|<story>] [|Independent|Analyst|Backbencher|Minister|Former leader] {witness} [says|has|is|told us|admits] {fact} @witness <view>"
    - "@reporter [|<story>] <guest_acts> @guest <bite>"
    - "@reporter [|<story>] <guest_acts> @guest <bite>"
    - "@reporter [|<story>] <guest_acts> @guest <bite> [|@rival <riposte>|@passer <riposte>|@other <view>]"
    - "@reporter [|<story>] <rival_acts> @rival <riposte>"
    - "@reporter [|<story>] <rival_acts> [@rival|@rival|@rival|@other] <riposte> [|@guest <bite>]"
    - "@reporter [|<story>] <witness_acts> @witness <view> [|@reporter {witness:He/She} [says|fears|hopes] {fact} @witness <view>]"
    - "@reporter <story> [@passer|@other|@bystander] <view> [|@bystander <view>]"
    - "@reporter <story> [@passer|@other|@bystander] <view>"
    - "@reporter [|{fact}] [<guest_acts>|<guest_elsewhere>|<about>] [|{fact}] <crowd_acts> [@passer|@other|@bystander] [<view>|<ours>|<opinion>]"
    - "@reporter [|{fact}] [<guest_acts>|<guest_elsewhere>] <crowd_acts> [@passer|@other] [<view>|<ours>] @reporter [|{fact}] [But|Today|And] the {guest.post} <speaks>. @guest <bite>"
    - "@reporter [|{fact}] <guest_name> [says the plan will work|calls it a success|wants to press ahead|has promised help|denies it|says {guest:he/she} has the numbers][, but|, though|. But|, while] <crowd> <react>. [@passer|@other] [<view>|<ours>|<riposte>]"
    - "@reporter [|{fact}] <guest_name> [visited the town|toured the area|was campaigning in <city>|met families|arrived to cheers|was heckled|opened the hospital|got a mixed reception] [|<when>]. [@passer <opinion>|@other <opinion>|@guest <bite>]"
    - "@reporter [|<story>] <others_act> [@passer|@other|@bystander] [<view>|<opinion>|<riposte>] [|@bystander <opinion>]"
    - "@reporter [|<story>] <others_act> [@passer|@other|@bystander] [<view>|<opinion>]"
    - "@reporter [|<story>] <guest_elsewhere> [@passer|@other|@rival] [<riposte>|<opinion>]"
    - "@reporter {fact} @guest <bite> @reporter [{guest}|{guest}|The {guest.post}|{guest:Mr/Ms} {guest.last}] [speaking <when>|there, <when>|went on to say {fact}|also promised a review|was speaking in <city>|wouldn't be drawn further]."
    - "@reporter [{guest:Mr/Ms} {guest.last},|{guest.post},] [will you resign?|any comment?|<question>] @guest <bite>"
  story: ["{fact}", "{fact}", "{fact} {fact}", "{fact} <guest_elsewhere>", "<others_act> {fact}", "<about> {fact}"]
  guest_name: ["{guest}", "{guest}", "{guest}", "{guest.post} {guest}", "{guest.post} {guest}", "the {guest.post}", "the {guest.post}", "{guest:Mr/Ms} {guest.last}"]
  rival_name: ["{rival}", "{rival}", "{rival.post} {rival}", "the {rival.post}", "{rival:Mr/Mrs} {rival.last}"]
  guest_acts:
    - "[|But|Today|This morning|In <city>,|Earlier,|And|Back in <city>,] <guest_name> <speaks>."
    - "[|But|Today] <guest_name> [says|insists|admits|denies|concedes|claims|maintains|believes|warns] {fact}"
    - "[Asked about|Pressed on|Facing questions over] [<rival_name>|the figures|the leak], <guest_name> <speaks>."
    - "<guest_name> [arrived in <city> <when>|toured the damage|met <rival_name> <when>|is under pressure]. {guest:He/She} <speaks>."
    - "[This was|A blunt message from|No apology from|A warning from|The response from|A familiar line from] <guest_name> [|<when>]."
  rival_acts:
    - "[|But|Meanwhile|For {rival:his/her} part,|And] <rival_name> <speaks>."
    - "[|But] <rival_name> [says|accuses|is demanding that|wants to know why|claims] [<guest_name> must explain|<guest_name> has failed|{fact}]."
    - "[That drew fire from|It was seized on by|That's not good enough for|It's been welcomed by|A charge rejected by] <rival_name>."
  witness_acts:
    - "[|Local resident|Farmer|Shop owner|Mother of three|Volunteer|Forecaster|Neighbour|Twenty year old] {witness} [lost everything|was at home at the time|can't believe {witness:his/her} luck|has never seen anything like it|saw the whole thing|has lived here for thirty years|is one of the lucky ones|is counting the cost|was first on the scene|is staying put|knows the feeling]."
    - "[For|To] {witness}, [it's personal|the wait is over|it came too late|it's a dream come true]."
    - "[Among them,|One of them is|People like|It was too much for] {witness}[|, who runs a cafe|, <a_job>]."
  speaks: [hit back, was defiant, isn't backing down, played down the row, went on the attack, was giving little away, faced the cameras, broke the silence, brushed off the criticism, is standing firm, was quick to respond, made no apology, is promising action, ruled that out, paid tribute, called for calm, sees it differently, laughed it off, wasn't buying it, conceded defeat, announced the decision, remains confident, tried to change the subject, had a message for voters]
  guest_elsewhere:
    - "[It's another blow for|The pressure is growing on|It's bad timing for|The polls are turning against|There are fresh questions for|All eyes are on|The knives are out for] <guest_name>."
    - "<guest_name> [was nowhere to be seen|is overseas|declined to be interviewed|has yet to respond|will decide next week|is expected to speak tomorrow|was not in the chamber|refused to comment]."
  others_act:
    - "[The opposition|Colleagues|Critics|Voters|Unions|Backbenchers|Analysts|Locals|Senior ministers|The government|The Greens|Business groups|Police|Shoppers] [rallied behind|turned on|are divided over|blame|have had enough of|rounded on|are backing|were quick to attack|have little time for|want answers from] [<guest_name>|<guest_name>|<rival_name>|{someone}]."
    - "[<guest_name>|{someone}|{someone}]'s [supporters|critics|deputy|lawyer|mother|family|friends|former boss|neighbours|coach|own party|brother] [spoke out|say it's unfair|were furious|are standing firm|had this to say|paid tribute]."
    - "{someone} [was found dead <when>|is still missing|died in hospital|was charged with murder|was jailed for ten years|faced court <when>|was just nineteen]. [|Friends are in shock.|Police want witnesses.]"
    - "[On the streets of <city>,|In {guest}'s home town,|Outside,] [opinion was divided|the verdict was mixed|few were surprised]."
  crowd_acts:
    - "[|But|And|Meanwhile,|On the streets,|In <city>,|Outside,] <crowd> <react>."
  crowd: [the opposition, unions, voters, locals, residents, critics, doctors, the police, farmers, many here, some colleagues, campaigners, shoppers, experts, parents, the company, one MP, this woman, a spokesman, others, not everyone, people we spoke to, the coalition, supporters]
  react: [disagreed, want more, had other ideas, say it's not enough, aren't convinced, were furious, welcomed the news, remain sceptical, had plenty to say, were divided, fear the worst, called it a stunt, hit back, had a warning, saw it coming, demanded answers]
  ours: ["[Our members|We|People round here|Families|This government] [have waited long enough|can't go on like this|deserve better|just want a fair go|lost the plot]. [|{view}]", "[It's|That's] [a disgrace|about time|a waste of money|good news, I suppose]. [|{view}]"]
  view: ["{view}", "{view}", "{view} {talk}", "{talk} {view}", "{talk}"]
  bite: ["<view>", "<view>", "{view} {view}", "[{rival}|{rival:Mr/Ms} {rival.last}|The {rival.post}] [is wrong|has no plan|knows better|can say what {rival:he/she} likes]. {view}", "As {guest.post}, {view}"]
  riposte: ["<view>", "[{guest}|{guest:Mr/Ms} {guest.last}|The {guest.post}] [has to go|should apologise|can't be trusted|has my full support|needs to explain|is doing a fine job]. [|<view>]", "{view} [I back|I don't believe|I've spoken to] [{guest}|the {guest.post}]."]
  opinion: ["[It's good that|I'm glad|It's a shame] {guest:he/she} [came|listened|said that|took so long]. [|{view}]", "[I think|I reckon|Oh,|Honestly,] {guest:he/she}'s [done a good job|had a fair go|got to go|all right|hopeless]. [|{view}]", "I [like|never liked|don't trust|voted for] {guest:him/her}. [|{view}]", "{guest:He/She} [was always smiling|should be ashamed|deserves better]. <view>"]
  post: [Prime Minister, Prime Minister, President, Premier, Treasurer, Opposition Leader, Foreign Minister, Health Minister, Chancellor, Governor, Mayor, Senator, Home Secretary, Police Commissioner, Vice President]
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
  city: [London, Washington, New York, Chicago, Paris, Nairobi, Los Angeles, Toronto, Brussels, Sydney, Jerusalem, Leeds, San Diego, Hong Kong, Denver, Canberra, Dublin, Auckland, Westminster]
  hour: [six, seven, nine, ten]
  beat: [political, health, economics, science, foreign, chief, business, sports]
  job: [Mayor, Senator, Governor, Professor, Dr., Prime Minister, President, Police Chief, Economist, Spokeswoman, Attorney, Coach, Farmer, Union leader, Councillor, Foreign Secretary, Judge, Captain, Chief executive, Sir]
  a_job: [a professor of economics, the director of the hospital, a teacher, the author of a new book, a former adviser, an analyst, the head of the union, a nurse]
  when: [today, yesterday, last night, this morning, on Monday, earlier]
