// Package bind is the "lrrlab" Lua module, a file per subject, and the [Host]
// that runs scripts with it.
package bind

// subjects lists the module, in the order of its reference.
func subjects() []subject {
	return []subject{
		recipeSubject(),
		samplesSubject(),
		picturesSubject(),
		featuresSubject(),
		datasetSubject(),

		matrixSubject(),
		fitsSubject(),
		groupSubject(), levelSubject(),
		autoSubject(),

		metricsSubject(),
		theorySubject(),
		synthSubject(),
		mapsSubject(),

		modelSubject(),
		correctionsSubject(),
		auditSubject(),

		tableSubject(),
		plotSubject(),
		reportSubject(),

		pluginSubject(),
		runSubject(),
		helpSubject(),

		// Each of these serves one recipe.
		compareSubject(),
		defectsSubject(),
		motionSubject(),
		namingSubject(),
		saliencySubject(),
		segmentSubject(),
		separateSubject(),
	}
}
