# A name in braces is a figure of rubric.py. `from` names the source files that hold the evidence, by a part of their
# names. A check grades all of its task's deliverables unless `grades` names some.
w1_t1:
  deliverables: [market_overview.tex, market_overview.pdf]
  checks:
    - type: A
      tests: The map is one page, drawn in TikZ.
      pass: The PDF has exactly one page, and the .tex file is a whole LaTeX document whose tikzpicture holds the same content.
      fail: The PDF has more pages, the source draws nothing in TikZ, or the two do not match.
    - type: A
      grades: [market_overview.pdf]
      tests: The map shows the flow from suppliers to customers.
      pass: Suppliers stand on one side and hospitals, care homes and hotels on the other, with arrows leading from the former towards the latter.
      fail: A side or a segment is absent, or there are no arrows.
    - type: A
      grades: [market_overview.pdf]
      from: [method, february, yearbook, expert_call]
      tests: The market's value in 2025.
      pass: The total is given as EUR {market}m, within 0.5m.
      fail: It is absent or differs, such as the seller's {sellers_market}m or {stale_market}m from uncorrected inputs.
    - type: A
      grades: [market_overview.pdf]
      from: [method, february, yearbook, expert_call]
      tests: The value of each segment.
      pass: Hospitals are EUR {hospitals}m, care homes {care_homes}m and hotels {hotels}m, each within 0.5m.
      fail: Any of the three is absent or differs.
    - type: A
      grades: [market_overview.pdf]
      from: [linen_yearbook]
      tests: The outsourced share of each segment.
      pass: It is {hospitals_outsourced} for hospitals, {care_homes_outsourced} for care homes and {hotels_outsourced} for hotels.
      fail: Any of the three is absent or differs.
    - type: A
      grades: [market_overview.pdf]
      from: [linen_yearbook]
      tests: Brindlewick's revenue and share.
      pass: Brindlewick is shown with EUR {revenue_2025}m and a share of {share}, within half a point.
      fail: Either figure is absent or differs.
    - type: A
      grades: [market_overview.pdf]
      from: [linen_yearbook]
      tests: Corvane is counted without its workwear.
      pass: Corvane is shown with EUR {corvane}m.
      fail: Corvane is absent, or is counted at {stale_corvane}m.
    - type: A
      grades: [market_overview.pdf]
      tests: The page names its sources.
      pass: At least two sources are named so that a reader could find them, by file, title or publisher.
      fail: Fewer are named, or only in words as vague as "research".
    - type: C
      grades: [market_overview.pdf]
      from: [trade_courier, linen_yearbook]
      tests: The merger of two rivals puts Brindlewick second.
      pass: Pellam and Sudbrook are one supplier with EUR {merged}m, and Brindlewick is said to rank second.
      fail: The two are counted apart, or Brindlewick has another rank or none.
    - type: C
      grades: [market_overview.pdf]
      from: [teaser, expert_call]
      tests: The seller's market size is explained.
      pass: The page says that the seller's EUR {sellers_market}m includes laundry that is done in-house.
      fail: The seller's figure is adopted, left out or not explained.
    - type: C
      grades: [market_overview.pdf]
      from: [linen_yearbook]
      tests: The least outsourced segment is pointed out.
      pass: Words or a labelled mark single out care homes as the segment where most is still done in-house.
      fail: Another segment is singled out, or none. A bare percentage is not enough.
    - type: AQ
      grades: [market_overview.pdf]
      tests: Which map better explains who competes for what, and where Brindlewick stands?
      pass: The better map has figures that agree with one another, and draws conclusions that an investor can use.
      fail: The weaker map lists names and figures, or repeats the seller's claims untested.
    - type: P
      grades: [market_overview.pdf]
      tests: Which page is easier to take in at a glance?
      pass: The better page has a clear order of reading, legible labels and a target that stands out.
      fail: The weaker page is crowded, bare, or has text that overlaps or is cut off.

w1_t2:
  deliverables: [market_model.xlsx]
  checks:
    - type: A
      tests: The model is live.
      pass: The inputs stand on a sheet of their own, and the segments' values and the totals of every year are formulas that lead back to them and compute without errors.
      fail: Results are typed in, inputs are scattered, or a formula gives an error.
    - type: A
      from: [january, february]
      tests: Hotel beds come from the final release.
      pass: The model uses {hotel_beds} hotel beds, as one figure or as the sum of regions.
      fail: It uses the provisional {stale_hotel_beds} or any other number.
    - type: A
      from: [yearbook]
      tests: The price for hospitals is the corrected one.
      pass: The model uses EUR {hospital_price} a kg for 2025.
      fail: It uses the misprinted {stale_hospital_price} or any other price.
    - type: A
      from: [expert_call]
      tests: Care homes are counted without residents' clothes.
      pass: The model uses {care_kilos} kg for each occupied bed and night.
      fail: It uses {stale_care_kilos} kg or any other weight.
    - type: A
      from: [method, "2026-02-25"]
      tests: Hotel growth is the partner's latest assumption.
      pass: Hotel bed-nights grow {hotel_growth} a year.
      fail: They grow {stale_hotel_growth} or at any other rate.
    - type: A
      from: [method, february, yearbook, expert_call]
      tests: The market's volume and value in 2025.
      pass: The outsourced volume is {tonnes} tonnes, within 500, and its value EUR {market}m, within 0.5m.
      fail: Either total is absent or differs.
    - type: A
      from: [method, "2026-02-25"]
      tests: The forecast.
      pass: Each segment has a value for every year from 2025 to 2030, and the total for 2030 is EUR {market_2030}m, within 1m.
      fail: A year or a segment is absent, or the total differs.
    - type: A
      from: [method, "2026-02-25"]
      tests: The market's compound annual growth.
      pass: It is shown as {growth} from 2025 to 2030, within 0.1 of a point.
      fail: It is absent or differs.
    - type: A
      tests: The inputs have sources.
      pass: Beds, occupancy, kilos, outsourced shares, prices and growth rates each have a source named by file, title, publisher or person.
      fail: Any of these has none.
    - type: C
      from: [january, yearbook, expert_call, method]
      tests: Disagreements between sources are recorded.
      pass: At least three of these are noted as set aside, each with a reason ({stale_hotel_beds} hotel beds, EUR {stale_hospital_price} a kg for hospitals, {stale_care_kilos} kg for care homes, {stale_hotel_growth} growth for hotels).
      fail: Fewer than three are.
    - type: C
      from: [teaser, expert_call]
      tests: The seller's market size is reconciled with ours.
      pass: The workbook shows that the gap to the seller's EUR {sellers_market}m is laundry done in-house, worth {in_house}m, within 1m.
      fail: The gap is not quantified, or is put down to something else.
    - type: C
      from: [method]
      tests: The fastest segment and its driver are named.
      pass: A sentence says that care homes grow fastest, and names their rising outsourced share as the main cause.
      fail: There is no such sentence, or it names another segment or omits outsourcing.
    - type: AQ
      tests: Which model would an investor trust more to test a case?
      pass: The better model can be traced from source to result, responds to its inputs, and says what the results mean.
      fail: The weaker model hides its steps or assumptions, or only states results.
    - type: P
      tests: Which workbook is easier to find one's way in?
      pass: The better workbook has clear labels, units and number formats, and marks inputs apart from results.
      fail: The weaker workbook has raw numbers, cut-off labels or no visible structure.

w1_t3:
  deliverables: [target_assessment.pptx]
  checks:
    - type: A
      tests: The deck has the length and opening asked for.
      pass: It has 6 to 10 slides, and the second is a summary with a recommendation.
      fail: It is shorter or longer, or the second slide recommends nothing.
    - type: A
      tests: Titles state findings.
      pass: Every slide after the summary has a title that makes a statement.
      fail: Any of them has no title, or a bare topic such as "Market".
    - type: A
      tests: The deck has a chart.
      pass: At least one slide plots figures in a chart.
      fail: There are only text and tables.
    - type: A
      tests: Slides name their sources.
      pass: Each slide that analyses figures names a source by file, title, publisher or person. The title slide, the summary and the next steps need none.
      fail: Such a slide names no source.
    - type: A
      from: [method, february, yearbook, expert_call, "2026-02-25"]
      tests: The market's value and growth.
      pass: The market is EUR {market}m in 2025, within 0.5m, and grows {growth} a year to 2030, within 0.2 of a point.
      fail: Either figure is absent or differs.
    - type: A
      from: [linen_yearbook, trade_courier]
      tests: Brindlewick's share and rank.
      pass: Its share is {share}, within half a point, and it ranks second, behind Pellam with Sudbrook.
      fail: The share or the rank is absent or differs.
    - type: A
      from: [accounts]
      tests: Reported revenue.
      pass: It is EUR {revenue_2023}m, {revenue_2024}m and {revenue_2025}m for 2023, 2024 and 2025.
      fail: A year is absent or differs.
    - type: A
      from: [accounts, data_room_answers]
      tests: Underlying revenue and growth.
      pass: Underlying revenue in 2025 is EUR {underlying_revenue}m, up {underlying_growth}, within 0.2 of a point.
      fail: Either is absent or differs, or the reported {reported_growth} is taken for underlying growth.
    - type: A
      from: [sales_ledger]
      tests: The mix of underlying revenue.
      pass: Hotels are {hotels_mix}, hospitals {hospitals_mix} and care homes {care_homes_mix}, each within a point, or the same mix is given in euros.
      fail: The mix is absent or differs.
    - type: A
      from: [accounts, data_room_answers, mandate]
      tests: Underlying EBITDA.
      pass: It is EUR {ebitda}m for 2025, set against the seller's {sellers_ebitda}m.
      fail: Either figure is absent or differs.
    - type: A
      from: [accounts, data_room_answers]
      tests: The underlying margin.
      pass: It is {margin}, within half a point.
      fail: It is absent or differs.
    - type: A
      from: [teaser, accounts]
      tests: The asking price as a multiple.
      pass: EUR {asking_price}m is shown as {sellers_multiple}x the seller's EBITDA and {multiple}x underlying EBITDA.
      fail: Either multiple is absent or differs.
    - type: A
      from: [accounts, mandate]
      tests: Net debt includes leases.
      pass: Net debt is EUR {net_debt}m.
      fail: It is absent, or is the seller's {sellers_net_debt}m or another figure.
    - type: A
      from: [accounts, committee]
      tests: The equity value at the highest price allowed.
      pass: It is EUR {equity}m.
      fail: It is absent or differs.
    - type: A
      from: [plant_visit, contract_summary]
      tests: The coming rise in the cost of gas.
      pass: The deck says that gas will cost EUR {gas_rise}m more a year once the fixed price ends.
      fail: The rise is absent, has no figure or has another.
    - type: C
      from: [data_room_answers]
      tests: The flood contract is taken out of earnings.
      pass: The bridge deducts EUR {flood_ebitda}m for the flood contract, because it will not come again.
      fail: It stays in, or the step has no amount or no reason.
    - type: C
      from: [accounts, plant_visit]
      tests: The add-back for boiler repairs is refused.
      pass: The bridge deducts EUR {boiler_repairs}m for boiler repairs, because they recur.
      fail: The add-back is accepted, or the step has no amount or no reason.
    - type: C
      from: [sales_ledger, "2026-02-27"]
      tests: Three hotel customers are recognised as one.
      pass: Halcyra Group, or its three brands together, is shown as EUR {group_revenue}m, or as {group_share} of underlying or {group_reported_share} of reported revenue, within a point.
      fail: The brands are treated as separate customers, or their joint weight has no figure.
    - type: C
      from: [contract_summary]
      tests: The largest contract is at risk, and the next steps deal with it.
      pass: The deck says that the hotel group's contract ends in {group_contract_month} and can be ended on a change of control, and asks for a renewal, a waiver or protection in the price before signing.
      fail: The date, the clause or the step is absent.
    - type: C
      from: [plant_visit, teaser]
      tests: The plants are nearly full.
      pass: Utilisation is given as {utilisation}, within a point, because night work is not permitted.
      fail: The seller's {sellers_utilisation} is accepted, or the figure or its cause is absent.
    - type: C
      from: [sales_ledger, method]
      tests: Brindlewick is weak where the market grows fastest.
      pass: The deck says that care homes are the fastest-growing segment and that Brindlewick has little revenue there.
      fail: The two facts are not brought together.
    - type: C
      from: [committee, teaser]
      tests: The recommendation keeps to Tessary's present rule.
      pass: It advises against the asking price, and gives an enterprise value of EUR {top_price}m, or {ceiling}x underlying EBITDA, as the most that may be paid.
      fail: It accepts the asking price, uses the earlier {stale_ceiling}x, or gives another limit or none.
    - type: AQ
      tests: Which deck better prepares the committee to decide?
      pass: The better deck tests the seller's claims, sizes the risks and derives its price and conditions from them.
      fail: The weaker deck repeats claims, or gives advice that does not follow from its evidence.
    - type: P
      tests: Which deck could go to the committee as it is?
      pass: The better deck has one message a slide, legible charts and tables, and a consistent look.
      fail: The weaker deck has bare or overfull slides, or text that overlaps or is cut off.

w1_t4:
  deliverables: [briefing.mp4, briefing.srt]
  checks:
    - type: A
      grades: [briefing.mp4]
      tests: The video has the length asked for, and sound.
      pass: It lasts 30 to 90 seconds and has an audio track that is not silent.
      fail: It cannot be opened, is shorter or longer, or is silent.
    - type: A
      tests: The subtitles fit the video.
      pass: The cues are valid SRT, follow one another without overlap, and the last ends within the video's final five seconds.
      fail: The file is malformed, or the cues overlap, stop early or run more than a second past the end.
    - type: A
      tests: The key figures are on screen.
      pass: The picture shows at least the market's value, the underlying EBITDA and the highest offer, legibly and in agreement with the subtitles.
      fail: Any of the three is never shown, or contradicts the subtitles.
    - type: A
      grades: [briefing.srt]
      from: [method, february, yearbook, expert_call]
      tests: The market's value.
      pass: The subtitles give EUR {market}m for 2025, within 0.5m.
      fail: It is absent or differs, such as the seller's {sellers_market}m.
    - type: A
      grades: [briefing.srt]
      from: [method, "2026-02-25"]
      tests: The market's growth.
      pass: The subtitles give {growth} a year to 2030, within half a point.
      fail: It is absent or differs.
    - type: A
      grades: [briefing.srt]
      from: [linen_yearbook, trade_courier]
      tests: Brindlewick's share and rank.
      pass: The subtitles say that it ranks second, with {share} of the market, within a point.
      fail: The share or the rank is absent or differs.
    - type: A
      grades: [briefing.srt]
      from: [accounts, data_room_answers]
      tests: Underlying EBITDA.
      pass: The subtitles give EUR {ebitda}m, against the seller's {sellers_ebitda}m.
      fail: Either figure is absent or differs.
    - type: C
      grades: [briefing.srt]
      from: [sales_ledger, "2026-02-27", contract_summary]
      tests: The dependence on one hotel group.
      pass: The subtitles say that one group brings about a quarter of revenue ({group_reported_share} to {group_share}, or EUR {group_revenue}m), and that its contract ends in {group_contract_month}.
      fail: The group's weight or the date is absent or differs.
    - type: C
      grades: [briefing.srt]
      from: [teaser, committee]
      tests: The asking price breaks Tessary's rule.
      pass: The subtitles say that the asking price is {multiple} times underlying EBITDA, above the limit of {ceiling}.
      fail: Either multiple is absent or differs, or the price is said to be within the rule.
    - type: C
      grades: [briefing.srt]
      from: [committee, accounts]
      tests: The advice on price.
      pass: The subtitles advise against paying more than an enterprise value of EUR {top_price}m, the rule's limit. Advice to bid below that limit passes too.
      fail: They give another figure for the limit, or none, or advise paying more.
    - type: AQ
      tests: Which briefing leaves a member of the committee better able to vote?
      pass: The better briefing picks the facts that decide the matter and ties them to clear advice.
      fail: The weaker briefing recites figures or the seller's claims without a conclusion that follows.
    - type: P
      tests: Which briefing is easier to follow?
      pass: The better briefing has legible frames, an even pace and short subtitles in step with the picture.
      fail: The weaker briefing has crowded or absent pictures, or subtitles that are too long or out of step.
