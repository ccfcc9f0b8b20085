package display

// Style is how a path or a text is painted. Colours are CSS colours, and "" paints nothing.
type Style struct {
	Fill, Stroke string
	Width        float32
	Dash         []float32
	// Font is a CSS font family, and Align is "left", "center" or "right".
	Font, Align string
	Weight      int
}

type styleID uint8

const (
	canvasStyle styleID = iota
	regionStyle
	innerRegionStyle
	blockStyle
	listingStyle
	loopStyle
	boxStyle
	argumentStyle
	chipStyle
	holeStyle
	outletStyle
	dustStyle
	portStyle
	dataEdgeStyle
	faintEdgeStyle
	controlEdgeStyle
	branchEdgeStyle
	backEdgeStyle
	ghostEdgeStyle
	readEdgeStyle
	writeEdgeStyle
	producerStyle
	userStyle
	selectionStyle
	hoverStyle
	matchStyle
	kinStyle
	analysisStyle
	analysisEdgeStyle
	analysisBranchStyle
	veilStyle
	faultStyle
	remarkStyle
	remarkTextStyle
	pausedStyle
	arrowStyle
	titleStyle
	headingStyle
	noteStyle
	centeredNoteStyle
	lineStyle
	toneTextStyle
	readLabelStyle
	writeLabelStyle
	badgeTextStyle
	tagStyle
	minimapStyle
	windowStyle
	markStyles                             // outline, in the order of the Mark bits
	badgeStyles = markStyles + markCount   // solid
	colorStyles = badgeStyles + markCount  // a box in a legend colour
	tintStyles  = colorStyles + ColorCount // the same colour, solid
	toneStyles  = tintStyles + ColorCount  // the tags of an overlay
	styleCount  = toneStyles + styleID(toneCount)
)

const (
	markCount = 5
	// ColorCount is the most entries that a legend has.
	ColorCount = 10

	sansFont = `Inter, system-ui, "Segoe UI", Helvetica, Arial, sans-serif`
	monoFont = `"JetBrains Mono", ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`
)

var hues = [ColorCount]string{"#4c8dd6", "#2fa79b", "#9a72d0", "#d98a3d", "#cf6a9f", "#8aa33a", "#5bb4dc", "#a9836a", "#6b74d6", "#8b95a3"}

// Swatch returns the CSS colour of entry i of a legend.
func Swatch(i int) string { return hues[i] }

// Styles returns the table that OpStyle indexes, for the light or the dark theme.
func Styles(dark bool) []Style {
	pick := func(light, night string) string {
		if dark {
			return night
		}
		return light
	}
	paper, card, ink := pick("#f6f7f9", "#14171c"), pick("#ffffff", "#272d37"), pick("#1b2330", "#e6eaf0")
	muted, line, wire := pick("#5b6675", "#9ca7b6"), pick("#aab3c0", "#566172"), pick("#7e8999", "#7b8798")
	accent := pick("#1f62e0", "#74a7ff")
	read, write, loop := pick("#1c7293", "#62c0e4"), pick("#b4500f", "#f2a066"), pick("#7a4fc0", "#b79af0")
	teal, fault := pick("#0a716a", "#5fd0c5"), pick("#d1242f", "#ff7b72")
	styles := make([]Style, styleCount)
	copy(styles, []Style{
		canvasStyle:         {Fill: paper},
		regionStyle:         {Fill: pick("#fdfdfe", "#1a1e25"), Stroke: pick("#c9d0da", "#3a4351"), Width: 1},
		innerRegionStyle:    {Fill: pick("#f0f3f8", "#1f252e"), Stroke: pick("#c9d0da", "#3a4351"), Width: 1},
		blockStyle:          {Stroke: line, Width: 1, Dash: []float32{2, 3}},
		listingStyle:        {Fill: card, Stroke: line, Width: 1},
		loopStyle:           {Fill: loop + "0d", Stroke: loop + "77", Width: 1},
		backEdgeStyle:       {Stroke: loop, Width: 2.5, Dash: []float32{7, 4}},
		readEdgeStyle:       {Stroke: read, Width: 1.5, Dash: []float32{2, 3}},
		writeEdgeStyle:      {Stroke: write, Width: 1.5, Dash: []float32{8, 3}},
		lineStyle:           {Fill: ink, Font: monoFont, Align: "left", Weight: 400},
		readLabelStyle:      {Fill: read, Font: monoFont, Align: "left", Weight: 400},
		writeLabelStyle:     {Fill: write, Font: monoFont, Align: "left", Weight: 400},
		pausedStyle:         {Fill: pick("#e07800", "#ffc13b")},
		boxStyle:            {Fill: card, Stroke: line, Width: 1},
		argumentStyle:       {Fill: pick("#e6ebf3", "#323a47"), Stroke: line, Width: 1},
		chipStyle:           {Fill: pick("#f5f1e6", "#36342c"), Stroke: pick("#cfc6ac", "#5f5a48"), Width: 1},
		dustStyle:           {Fill: wire},
		portStyle:           {Fill: wire},
		dataEdgeStyle:       {Stroke: wire, Width: 1.25},
		faintEdgeStyle:      {Stroke: pick("#b6bec9", "#4b5563"), Width: 0.75},
		controlEdgeStyle:    {Stroke: pick("#b3bbc7", "#525c6b"), Width: 1, Dash: []float32{4, 4}},
		branchEdgeStyle:     {Stroke: muted, Width: 2.5},
		ghostEdgeStyle:      {Stroke: pick("#e2a5a5", "#7d4a4e"), Width: 1, Dash: []float32{2, 3}},
		producerStyle:       {Stroke: pick("#0d8f85", "#45cfc2"), Width: 2},
		userStyle:           {Stroke: pick("#8a4fd6", "#bb93f5"), Width: 2},
		selectionStyle:      {Stroke: accent, Width: 2.5},
		hoverStyle:          {Stroke: accent + "99", Width: 2},
		matchStyle:          {Fill: "#ffd43b55", Stroke: pick("#c79500", "#ffd43b"), Width: 1.5},
		kinStyle:            {Fill: accent + "1f", Stroke: accent + "aa", Width: 1.25},
		analysisStyle:       {Fill: teal + "22", Stroke: teal, Width: 1.5},
		analysisEdgeStyle:   {Stroke: teal, Width: 2},
		veilStyle:           {Fill: paper + "99"},
		analysisBranchStyle: {Stroke: teal, Width: 3},
		toneTextStyle:       {Fill: pick("#ffffff", "#14171c"), Font: monoFont, Align: "center", Weight: 600},
		faultStyle:          {Stroke: fault, Width: 4},
		arrowStyle:          {Fill: muted},
		titleStyle:          {Fill: ink, Font: sansFont, Align: "center", Weight: 500},
		headingStyle:        {Fill: ink, Font: sansFont, Align: "left", Weight: 600},
		noteStyle:           {Fill: muted, Font: monoFont, Align: "left", Weight: 400},
		centeredNoteStyle:   {Fill: muted, Font: monoFont, Align: "center", Weight: 400},
		remarkStyle:         {Fill: pick("#7a3fc4", "#c5a3f7")},
		remarkTextStyle:     {Fill: pick("#ffffff", "#14171c"), Font: sansFont, Align: "center", Weight: 700},
		badgeTextStyle:      {Fill: pick("#ffffff", "#14171c"), Font: sansFont, Align: "center", Weight: 700},
		tagStyle:            {Fill: pick("#fafbfddd", "#1c2129dd")},
		minimapStyle:        {Fill: card, Stroke: line, Width: 1},
		windowStyle:         {Fill: accent + "22", Stroke: accent, Width: 1.5},
		holeStyle:           {Fill: pick("#e3edff", "#223450"), Stroke: accent, Width: 1.25, Dash: []float32{3, 2}},
		outletStyle:         {Fill: accent, Stroke: card, Width: 1.5},
	})
	amber := pick("#b26a00", "#e8ad3c")
	dashes := [markCount][]float32{1: {5, 3}}
	green, red, blue := pick("#1a7f37", "#56d176"), pick("#cf3440", "#ff8585"), pick("#3d63c9", "#8fb0ff")
	for i, color := range [markCount]string{green, red, amber, blue, amber} {
		styles[int(markStyles)+i] = Style{Fill: color + "1f", Stroke: color, Width: 1.5, Dash: dashes[i]}
		styles[int(badgeStyles)+i] = Style{Fill: color}
	}
	for i, hue := range hues {
		styles[int(colorStyles)+i] = Style{Fill: hue + pick("24", "38"), Stroke: hue, Width: 1}
		styles[int(tintStyles)+i] = Style{Fill: hue}
	}
	for tone, color := range [toneCount]string{PlainTone: teal, QuietTone: muted, StrongTone: write, FaultTone: fault} {
		styles[int(toneStyles)+tone] = Style{Fill: color}
	}
	return styles
}
