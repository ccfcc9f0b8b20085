package tf

// The ops of tf_saved_model.
const (
	GlobalTensor       = "tf_saved_model.global_tensor"
	Asset              = "tf_saved_model.asset"
	SessionInitializer = "tf_saved_model.session_initializer"
)

// The attributes of the functions of a SavedModel.
const (
	ExportedNamesAttr = "tf_saved_model.exported_names"
	// IndexPathAttr names an argument or a result of a signature.
	IndexPathAttr = "tf_saved_model.index_path"
	// BoundInputAttr marks an argument that is a global tensor or an asset, and that no caller gives.
	BoundInputAttr = "tf_saved_model.bound_input"
)
