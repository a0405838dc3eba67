/** Words that carry a sentence's grammar and nothing of its subject. */
export const STOP_WORDS = `
  a about after all also am an and any are as at be because been before being but by can could did
  do does for from had has have he her here him his how i if in into is it its just me my no not
  now of on or our she should so some than that the their them then there these they this those to
  was we were what when where which who whom why will with would you your`;

/** Words that frame a question. A query keeps them only if it has no others. */
export const FILLER_WORDS = `
  according again ago anything both discuss during each else ever happen many mention might much
  often other please really recently said shall something such talk tell thing very whether whose
  yet`;

/** These frame a question too, but may as well be names: `GET`, Go, `US`, `while`. */
export const QUESTION_WORDS = "get go may must remember remind us while";

/**
 * Each base form, then the forms that a stemmer cannot reach. Forms that are as often another
 * word, such as `left`, `bit`, `bound` and `led`, are not listed. Stored indexes hold
 * the base forms, so a change here needs a migration that indexes cells and chats again.
 */
export const IRREGULAR_FORMS = `
  arise arose arisen, awake awoke awoken, beat beaten, become became, begin began begun, bend bent,
  bite bitten, bleed bled, blow blew blown, break broke broken, breed bred, bring brought,
  build built, burn burnt, buy bought, catch caught, choose chose chosen, come came, creep crept,
  deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven,
  eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
  fly flew flown, forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven,
  freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
  hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lay laid,
  leap leapt, learn learnt, lend lent, lose lost, make made, mean meant, meet met,
  mistake mistook mistaken, overcome overcame, override overrode overridden,
  overwrite overwrote overwritten, pay paid, rebuild rebuilt, rerun reran,
  rewrite rewrote rewritten, ride rode ridden, ring rang rung, rise risen, run ran, say said,
  see saw seen, seek sought, sell sold, send sent, shake shook shaken, shine shone, shoot shot,
  show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sleep slept, slide slid,
  speak spoke spoken, speed sped, spend spent, spin spun, stand stood, steal stole stolen,
  stick stuck, strike struck, swear swore sworn, sweep swept, swim swam swum, swing swung,
  take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
  understand understood, undo undid undone, wake woke woken, wear wore worn, weave wove woven,
  win won, withdraw withdrew withdrawn, write wrote written,
  analysis analyses, child children, criterion criteria, foot feet, half halves, index indices,
  knife knives, man men, matrix matrices, mouse mice, shelf shelves, tooth teeth, vertex vertices,
  wife wives, woman women`;
